#pragma once

#include "collect/BrokenPath.h"
#include "collect/Ways.h"

namespace weft::ui {

// What the Connect dialog opens with, and what it gives.
struct ConnectForm {
    // Again is for the nodes of the open cluster. JobView offers only the ways that see what a job sees.
    enum class Purpose : std::uint8_t { New, NewOrAdd, Again, JobView };

    Purpose purpose = Purpose::New;
    NodeAccess access;
    std::string name;                  // to save a new cluster under
    std::string stem;                  // of the name that is suggested while none is given
    bool adds = false;                 // to the open cluster
    std::optional<BrokenPath> failure; // of the last try

    // To the hosts of a cluster, logging in as it does.
    static ConnectForm along(const Ways& ways, Purpose purpose, Names hosts = {});
    // The fields that version 1 kept among the preferences, for all clusters alike. They are only ever read.
    static std::optional<NodeAccess> fromPreferences();

    std::string clusterName() const;
};

} // namespace weft::ui
