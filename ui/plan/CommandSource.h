#pragma once

#include "snapshot/Demos.h"
#include "ui/session/Session.h"

namespace weft::ui {

// What an equivalent command calls the cluster. While that is unsaved, it is where a save would put it.
inline std::string sourceForCommand(const Session& session) {
    const std::string& source = session.held().source;
    return session.isUnsaved() && (source.empty() || source.starts_with(demoPrefix)) ? "cluster.json" : source;
}

} // namespace weft::ui
