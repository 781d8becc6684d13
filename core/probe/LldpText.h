#pragma once

#include "model/Cluster.h"

// The output of `lldpctl` and `lldpcli show neighbors`: plain, as keys and values, or as JSON.
namespace weft::probe {

class LldpText {
public:
    // Whether the line is of that output.
    bool readLine(std::string_view line);
    // False for any other document.
    bool readJson(std::string_view text);

    // The switch behind each interface that has one.
    std::map<std::string, Peer> peers() const;

private:
    struct Neighbour {
        std::string interface;
        std::map<std::string, std::string, std::less<>> facts; // by their keys, as in "chassis.name"
        SeenList<int> pfcPriorities;
    };

    bool readPlainLine(std::string_view line);
    void readFact(std::string_view interface, std::string_view key, std::string_view value);
    static std::optional<Peer> peerOf(const Neighbour& neighbour);

    std::vector<Neighbour> m_neighbours;
    std::string m_lastKey;
    bool m_isPlain = false;
};

} // namespace weft::probe
