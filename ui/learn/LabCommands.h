#pragma once

#include "ui/learn/OpenLab.h"

namespace weft::ui {

// What can be done in a lab. Its view, its menu and its bar share these.
struct LabCommands {
    LabCommands(Session& session, OpenLab& lab);

    QAction* nodes;
    QAction* log;
    QAction* job;
    QAction* cause;
    QAction* run;
    QAction* hint;
    QAction* findings;
    QAction* startOver;
    QAction* leave;

private:
    void follow(const OpenLab& open) const;
};

} // namespace weft::ui
