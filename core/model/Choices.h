#pragma once

#include "model/Cluster.h"

// What NCCL picks from a View. Pointers lead into the View's Node.
namespace weft {

enum class Outcome : std::uint8_t { Unknown, Chosen, Fails };

template <class T> struct Choice {
    Outcome outcome = Outcome::Unknown;
    T value{};
    std::string reason;

    const T* chosen() const { return outcome == Outcome::Chosen ? &value : nullptr; }
    bool fails() const { return outcome == Outcome::Fails; }
};

struct PortChoice {
    const Hca* hca = nullptr;
    const Port* port = nullptr;
    Choice<int> gidIndex;
};

enum class Skip : std::uint8_t { CannotOpen, NotActive, NotVerbsLink, NotListed, OverLimit };

struct SkippedPort {
    const Hca* hca = nullptr;
    const Port* port = nullptr;
    Skip why = Skip::NotListed;
    bool listed = false; // NCCL_IB_HCA admits it
};

struct Choices {
    Choice<std::string> bootstrap;
    std::vector<const Netdev*> socketInterfaces; // all that the Socket network would send on
    Choice<std::string> network;                 // "IB" (RoCE too), "Socket", or a plugin's name
    bool portsKnown = false;
    std::vector<PortChoice> ports;     // in NCCL's order; empty unless it drives verbs devices
    std::vector<PortChoice> idlePorts; // those that the IB network would take, when it is not the one chosen
    std::vector<SkippedPort> skipped;
    std::string portDoubt; // why there may be more ports than these
};

} // namespace weft
