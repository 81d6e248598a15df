#pragma once

#include <tilefft/buffer.hpp>
#include <tilefft/callback.hpp>
#include <tilefft/convolution.hpp>
#include <tilefft/data.hpp>
#include <tilefft/descriptor.hpp>
#include <tilefft/device.hpp>
#include <tilefft/error.hpp>
#include <tilefft/event.hpp>
#include <tilefft/kernel/make_callback.hpp>
#include <tilefft/plan.hpp>
#include <tilefft/queue.hpp>
