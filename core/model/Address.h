#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

// An IP address or a GID. IPv4 is held as ::ffff:a.b.c.d, which is also its RoCE GID.
struct Address {
    std::array<std::uint8_t, 16> bytes{};

    static std::optional<Address> parse(std::string_view text);
    bool isV4() const;
    bool isZero() const { return *this == Address{}; }
    bool isLoopback() const;
    // fe80::/64 or 169.254/16.
    bool isLinkLocal() const;
    std::string text() const;
    // All 32 digits, as sysfs prints a GID.
    std::string gidText() const;
    auto operator<=>(const Address&) const = default;
};

// An address with its prefix length, counted in its own family's bits.
struct Prefix {
    Address address;
    int length = 0;

    // Without "/N" it is a single address.
    static std::optional<Prefix> parse(std::string_view text);
    // With the host bits cleared.
    Prefix network() const;
    bool contains(const Address& other) const;
    std::string text() const;
    auto operator<=>(const Prefix&) const = default;
};

} // namespace weft
