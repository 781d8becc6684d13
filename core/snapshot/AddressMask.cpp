#include "snapshot/AddressMask.h"

#include "base/Text.h"

namespace weft {
namespace {

constexpr int addressBits = 128;

int bitsOf(const Prefix& prefix) { return prefix.length + (prefix.address.isV4() ? 96 : 0); }

// Looks random, and is the same everywhere.
bool coinFor(std::uint64_t count) {
    count *= 0x9e3779b97f4a7c15U;
    count = (count ^ (count >> 31U)) * 0xd6e8feb86659fd93U;
    return (count >> 63U) != 0;
}

} // namespace

AddressMask::AddressMask() : m_forks(1) {
    for (const auto range :
         splitWords("::/128 ::1/128 0.0.0.0/32 10.0.0.0/8 100.64.0.0/10 127.0.0.1/32 169.254.0.0/16 "
                    "172.16.0.0/12 192.168.0.0/16 224.0.0.0/3 2000::/3 fd00::/8 fe80::/128 ff00::/8")) {
        const Prefix prefix = *Prefix::parse(range);
        walk(prefix.address, bitsOf(prefix), true);
    }
}

Address AddressMask::walk(const Address& address, int bits, bool keep) {
    Address masked;
    std::uint32_t at = 0;
    for (int place = 0; place < bits; ++place) {
        const auto byte = static_cast<std::size_t>(place / 8);
        const unsigned weight = 0x80U >> static_cast<unsigned>(place % 8);
        const bool bit = (address.bytes[byte] & weight) != 0;
        if (m_forks[at].next == decltype(Fork::next){})
            m_forks[at].flips = !keep && bit != coinFor(at);
        if (bit != m_forks[at].flips)
            masked.bytes[byte] |= weight;
        if (m_forks[at].next[bit ? 1 : 0] == 0) {
            m_forks[at].next[bit ? 1 : 0] = static_cast<std::uint32_t>(m_forks.size());
            m_forks.emplace_back();
        }
        at = m_forks[at].next[bit ? 1 : 0];
    }
    return masked;
}

Address AddressMask::mask(const Address& address) { return walk(address, addressBits, false); }

Prefix AddressMask::mask(const Prefix& prefix) {
    // Only the network's own bits are walked, or its zeros would decide the stand-ins of its hosts.
    return {walk(prefix.address, prefix == prefix.network() ? bitsOf(prefix) : addressBits, false), prefix.length};
}

} // namespace weft
