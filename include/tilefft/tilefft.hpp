#pragma once

#include <tilefft/version.h>
#include <tilefft/array_transform.hpp>
#include <tilefft/buffer.hpp>
#include <tilefft/cache.hpp>
#include <tilefft/callback.hpp>
#include <tilefft/convolution.hpp>
#include <tilefft/data.hpp>
#include <tilefft/descriptor.hpp>
#include <tilefft/device.hpp>
#include <tilefft/error.hpp>
#include <tilefft/event.hpp>
#include <tilefft/fft.hpp>
#include <tilefft/info.hpp>
#include <tilefft/kernel/make_callback.hpp>
#include <tilefft/plan.hpp>
#include <tilefft/queue.hpp>
