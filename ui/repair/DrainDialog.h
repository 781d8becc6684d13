#pragma once

#include "ui/session/Session.h"

namespace weft::ui {

// The commands that keep jobs off these nodes, to copy. Weft runs none of them.
void showDrainCommands(QWidget* parent, Session& session, std::span<const WorkItem> items);

} // namespace weft::ui
