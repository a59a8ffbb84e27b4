// For headers that are shared with the host.
#pragma once

#include <cstdint>
