#pragma once

#include "import/Scan.h"

namespace weft::paste {

// One run of `ip`, as far as it bears on what its output leaves out.
struct IpCommand {
    const Pipeline* pipeline = nullptr;
    Names selectors; // what follows the object and "show"

    bool oneFamily() const { return pipeline->has("-4") || pipeline->has("-6"); }
};

// The run that lists `object`, which may have been abbreviated as `ip` allows. Nothing for bare output.
std::optional<IpCommand> ipCommandFor(const Scan& scan, std::string_view object);

} // namespace weft::paste
