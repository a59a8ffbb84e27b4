// The clptx runtime: loads compiled OpenCL kernels and launches them by name.
// Every function may be called from any thread, and objects may be destroyed in any order, also with work in
// flight. Failures throw clptx::Error.
#pragma once

#include <clptx/argument.hpp>
#include <clptx/buffer.hpp>
#include <clptx/device.hpp>
#include <clptx/error.hpp>
#include <clptx/event.hpp>
#include <clptx/image.hpp>
#include <clptx/kernel.hpp>
#include <clptx/program.hpp>
#include <clptx/queue.hpp>
#include <clptx/range.hpp>
#include <clptx/svm.hpp>
