// Launches that are recorded once, and then cost the host one call each time.
#pragma once

#include <functional>
#include <memory>

namespace halation::detail::cuda {

using Recording = std::shared_ptr<void>;

// `launch` is given a stream, in which nothing runs. Null where the driver will not record.
Recording record(const std::function<void(void* stream)>& launch);
void replay(const Recording& recording, void* stream);

}  // namespace halation::detail::cuda
