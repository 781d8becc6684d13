#pragma once

#include "base/Text.h"

// How a running service shows, from resources/hardware/parts/services.yaml.
namespace weft {

struct ServiceSigns {
    Names programs;               // as /proc/PID/comm has them, cut to 15 characters
    bool programsAreSure = false; // it does not run without one of them
    bool hasUnit = true;
};

ServiceSigns signsOfService(const std::string& name);

// What a word of `systemctl is-active` says. Nothing for a unit on its way up, or for any other word.
std::optional<bool> unitRuns(std::string_view state);

} // namespace weft
