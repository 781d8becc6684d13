#include "snapshot/UnreadFacts.h"

#include "snapshot/Fields.h"

#include <algorithm>
#include <utility>

namespace weft {
namespace {

template <class T>
constexpr bool isPartOfNode = std::is_same_v<T, Hca> || std::is_same_v<T, Port> || std::is_same_v<T, Netdev> ||
                              std::is_same_v<T, Gpu> || std::is_same_v<T, PciDevice> || std::is_same_v<T, Gid>;
template <class T>
constexpr bool holdsFacts =
    isPartOfNode<T> || std::is_same_v<T, Qos> || std::is_same_v<T, NvlinkFabric> || std::is_same_v<T, Node>;

// `Flag` says that a list may lack some parts. The PCI list has none, and never claims to be whole.
template <class Record> auto partialFlagOf(std::string_view key) {
    using Flag = bool Record::*;
    if constexpr (std::is_same_v<Record, Node>)
        return key == "hcas"      ? &Node::hcasPartial
               : key == "netdevs" ? &Node::netdevsPartial
               : key == "gpus"    ? &Node::gpusPartial
                                  : Flag();
    else if constexpr (std::is_same_v<Record, Port>)
        return key == "gids" ? &Port::gidsPartial : Flag();
    else
        return Flag();
}

template <class T> bool isSamePart(const T& one, const T& other, bool isInSamePlace) {
    if constexpr (std::is_same_v<T, PciDevice>)
        return one.address() == other.address();
    else if constexpr (std::is_same_v<T, Gpu>)
        return one.pci && other.pci ? one.pci == other.pci : isInSamePlace;
    else if constexpr (std::is_same_v<T, Port>)
        return one.number == other.number;
    else if constexpr (std::is_same_v<T, Gid>)
        return one.index == other.index;
    else
        return one.name == other.name;
}

class FactMover {
public:
    explicit FactMover(const FactKeys* wanted) : m_wanted(wanted) {}

    // A login's limits say nothing of a job's, and a Pod sees only its share of the machine.
    void movePlace(Node& old, Node& fresh) {
        if (!old.seen.in || old.seen.in == fresh.seen.in || !takes("in"))
            return;
        std::swap(old.seen.in, fresh.seen.in);
        std::swap(old.memlockKib, fresh.memlockKib);
        std::swap(old.memlockHardKib, fresh.memlockHardKib);
        std::swap(old.shmKib, fresh.shmKib);
    }

    template <class Record> void moveFields(Record& old, Record& fresh) {
        if constexpr (std::is_same_v<Record, PciDevice>)
            if (hasText(old.path, "/") && !hasText(fresh.path, "/") && takes("path"))
                std::swap(old.path, fresh.path);
        std::vector<void*> members;
        snapshot::fields(fresh, [&members](auto, auto& member, auto...) { members.push_back(&member); });
        auto next = members.begin();
        snapshot::fields(old, [&]<class Member>(auto name, Member& member, auto...) {
            auto& successor = *static_cast<Member*>(*next++);
            const std::string_view key = snapshot::keyOf(name);
            const auto flag = partialFlagOf<Record>(key);
            if (isReading(key) && this->move(key, member, successor, flag ? fresh.*flag : key == "pci") && flag)
                std::swap(old.*flag, fresh.*flag);
        });
    }

    UnreadFacts moved() const {
        return {m_moved, std::ranges::any_of(m_moved, [this](std::string_view key) { return m_read.contains(key); })};
    }

private:
    // Without a master, an interface has none.
    static bool isReading(std::string_view key) { return key != "unknown" && key != "role" && key != "master"; }

    bool takes(std::string_view key) {
        if (m_wanted && !m_wanted->contains(key))
            return false;
        m_moved.insert(key);
        return true;
    }

    // Returns whether the fact as a whole has moved, or what a list lacked.
    template <class T> bool move(std::string_view key, std::optional<T>& old, std::optional<T>& fresh, bool isPartial) {
        if (old && !fresh && takes(key)) {
            std::swap(old, fresh);
            return true;
        }
        if (!old || !fresh)
            return false;
        m_read.insert(key);
        if constexpr (holdsFacts<T>)
            moveFields(*old, *fresh);
        else if constexpr (requires { requires isPartOfNode<typename T::value_type>; })
            return moveParts(key, *old, *fresh, isPartial);
        return false;
    }

    template <class T>
    bool move(std::string_view key, std::map<std::string, T>& old, std::map<std::string, T>& fresh,
              bool /*isPartial*/) {
        if (!fresh.empty())
            m_read.insert(key);
        const auto isUnread = [&fresh](const auto& entry) { return !fresh.contains(entry.first); };
        if (std::ranges::any_of(old, isUnread) && takes(key))
            fresh.merge(old);
        return false;
    }

    template <class T> bool move(std::string_view key, T& old, T& fresh, bool isPartial) {
        if constexpr (std::is_same_v<T, std::vector<Port>>) {
            if (!fresh.empty())
                m_read.insert(key);
            return moveParts(key, old, fresh, isPartial || fresh.empty());
        } else {
            return false;
        }
    }

    // A part that a whole list lacks is gone.
    template <class T>
    bool moveParts(std::string_view key, std::vector<T>& old, std::vector<T>& fresh, bool isPartial) {
        std::vector<bool> isUnread;
        for (T& part : old) {
            const auto same = std::ranges::find_if(fresh, [&](const T& other) {
                return isSamePart(part, other, &other - fresh.data() == &part - old.data());
            });
            isUnread.push_back(same == fresh.end());
            if (same != fresh.end())
                moveFields(part, *same);
        }
        const bool isFlaggedOnly = !std::is_same_v<T, PciDevice> && isPartial;
        if (!isPartial || !(isFlaggedOnly || contains(isUnread, true)) || !takes(key))
            return false;
        std::vector<T> read;
        for (std::size_t i = 0; i < old.size(); ++i) {
            const auto place = fresh.begin() + static_cast<std::ptrdiff_t>(std::min(i, fresh.size()));
            if (isUnread[i])
                fresh.insert(place, std::move(old[i]));
            else
                read.push_back(std::move(old[i]));
        }
        old = std::move(read);
        return true;
    }

    const FactKeys* m_wanted;
    FactKeys m_moved;
    FactKeys m_read;
};

} // namespace

UnreadFacts moveUnreadFacts(Node& old, Node& fresh, const FactKeys* wanted) {
    FactMover mover(wanted);
    mover.movePlace(old, fresh);
    mover.moveFields(old, fresh);
    return mover.moved();
}

} // namespace weft
