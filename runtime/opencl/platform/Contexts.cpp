#include "runtime/core/memory/Staging.h"
#include "runtime/opencl/Objects.h"

#include <algorithm>

using namespace clptx;
using namespace clptx::opencl;

namespace {

template <class FindDevices>
cl_context createContext(const cl_context_properties *properties, _cl_context::Notify notify,
                         void *notifyData, FindDevices findDevices) {
  auto context = std::make_unique<_cl_context>();
  context->properties = readProperties(properties, CL_INVALID_PROPERTY, [](auto name, auto value) {
    if (name == CL_CONTEXT_PLATFORM)
      require(reinterpret_cast<cl_platform_id>(value) == thePlatform(), CL_INVALID_PLATFORM);
    else
      require(name == CL_CONTEXT_INTEROP_USER_SYNC && (value == CL_TRUE || value == CL_FALSE),
              CL_INVALID_PROPERTY);
  });
  require(notify || !notifyData, CL_INVALID_VALUE);
  context->devices = findDevices();
  for (const cl_device_id device : context->devices) {
    context->cores.push_back(&device->core);
    // Another device may fetch the bytes as soon as the write returns.
    if (context->devices.size() > 1)
      device->core.observers().forbidsEarlyWrites = true;
  }
  context->notify = notify;
  context->notifyData = notifyData;
  context->ownQueues.resize(context->devices.size());
  if (context->devices.size() == 1)
    context->start(0);
  return context.release();
}

} // namespace

unsigned _cl_context::indexOf(cl_device_id device) const {
  const auto found = std::ranges::find(devices, device);
  require(found != devices.end(), CL_INVALID_DEVICE);
  return found - devices.begin();
}

core::Queue &_cl_context::start(unsigned device) {
  const std::scoped_lock lock(queuesMutex);
  if (!ownQueues[device]) {
    cores[device]->staging().prepareInBackground();
    ownQueues[device] = cores[device]->defaultQueue();
    // Pinning holds a lock of the driver's, so the program's next call would wait for it anyway.
    cores[device]->staging().awaitPreparation();
  }
  return *ownQueues[device];
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint deviceCount,
                           const cl_device_id *devices, _cl_context::Notify notify, void *notifyData,
                           cl_int *error) {
  return creating(error, [&] {
    return createContext(properties, notify, notifyData, [&] {
      require(deviceCount != 0, CL_INVALID_VALUE);
      return checkedDevices(deviceCount, devices, devicesOfType(CL_DEVICE_TYPE_ALL));
    });
  });
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type types,
                                   _cl_context::Notify notify, void *notifyData, cl_int *error) {
  return creating(error, [&] {
    return createContext(properties, notify, notifyData,
                         [&] { return checkedDevices(0, nullptr, devicesOfType(types)); });
  });
}

cl_int clRetainContext(cl_context context) { return retain(context); }
cl_int clReleaseContext(cl_context context) { return release(context); }

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t capacity, void *value,
                        size_t *size) {
  return guarded([&, reply = Reply(capacity, value, size)] {
    valid(context);
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return reply.with<cl_uint>(context->references);
    case CL_CONTEXT_NUM_DEVICES:
      return reply.with<cl_uint>(context->devices.size());
    case CL_CONTEXT_DEVICES:
      return reply.withList(context->devices);
    case CL_CONTEXT_PROPERTIES:
      return reply.withList(context->properties);
    default:
      refuse(CL_INVALID_VALUE);
    }
  });
}

cl_int clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK *callback)(cl_context, void *),
                                      void *data) {
  return guarded([&] {
    valid(context);
    require(callback, CL_INVALID_VALUE);
    context->destructorCallbacks.add([=] { callback(context, data); });
  });
}
