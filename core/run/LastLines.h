#pragma once

#include "run/Connection.h"

#include <deque>
#include <map>
#include <thread>

namespace weft::run {

// Hears containers between two looks, for what one prints just before its Pod is removed with its log. It only adds to
// the looks, since `kubectl logs --follow` can end or stall in silence. It must end before its connection hangs up.
class LastLines {
public:
    struct Heard {
        std::string lines;    // each after its time
        bool isWhole = false; // it was listened to, and nothing went wrong
    };

    // Starts `command` for this workload, unless all of `origins` are being heard. Origins are those of Stream.
    void listen(const std::string& workload, const Names& command, Names origins, Connection& connection);
    Heard heardFrom(const std::string& origin);
    void forgetBefore(const std::string& origin, const std::string& time);

private:
    struct Listener {
        Names origins; // sorted
        std::mutex mutex;
        std::map<std::string, std::deque<std::string>> lines; // by POD/CONTAINER
        std::optional<bool> endedWell;
        std::jthread thread;

        void take(std::string_view line);
    };

    Listener* listenerOf(const std::string& origin);

    std::map<std::string, Listener> m_listeners;
};

} // namespace weft::run
