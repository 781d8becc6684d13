#include "base/Spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

namespace weft {

Result<void> appendToSpool(const std::string& path, std::string_view text) {
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    int fault = descriptor < 0 ? errno : 0;
    while (fault == 0 && !text.empty()) {
        const auto written = ::write(descriptor, text.data(), text.size());
        if (written >= 0)
            text.remove_prefix(static_cast<std::size_t>(written));
        else if (errno != EINTR)
            fault = errno;
    }
    if (descriptor >= 0)
        ::close(descriptor);
    return fault == 0 ? Result<void>() : fail("cannot write: " + std::generic_category().message(fault), path);
}

} // namespace weft
