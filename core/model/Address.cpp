#include "model/Address.h"

#include "base/Text.h"

#include <arpa/inet.h>

namespace weft {
namespace {

constexpr std::array<std::uint8_t, 12> v4Lead{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr std::array<std::uint8_t, 8> linkLocalLead{0xfe, 0x80, 0, 0, 0, 0, 0, 0};

} // namespace

std::optional<Address> Address::parse(std::string_view text) {
    std::array<char, INET6_ADDRSTRLEN + 1> terminated{};
    if (text.size() >= terminated.size() || text.find('\0') != std::string_view::npos)
        return std::nullopt;
    std::ranges::copy(text, terminated.begin());
    Address address;
    if (text.find(':') != std::string_view::npos)
        return inet_pton(AF_INET6, terminated.data(), address.bytes.data()) == 1 ? std::optional(address)
                                                                                 : std::nullopt;
    std::ranges::copy(v4Lead, address.bytes.begin());
    return inet_pton(AF_INET, terminated.data(), &address.bytes[12]) == 1 ? std::optional(address) : std::nullopt;
}

bool Address::isV4() const { return std::equal(v4Lead.begin(), v4Lead.end(), bytes.begin()); }

bool Address::isLoopback() const {
    Address v6Loopback;
    v6Loopback.bytes[15] = 1;
    return isV4() ? bytes[12] == 127 : *this == v6Loopback;
}

bool Address::isLinkLocal() const {
    return isV4() ? bytes[12] == 169 && bytes[13] == 254
                  : std::equal(linkLocalLead.begin(), linkLocalLead.end(), bytes.begin());
}

std::string Address::text() const {
    std::array<char, INET6_ADDRSTRLEN> buffer{};
    return inet_ntop(isV4() ? AF_INET : AF_INET6, &bytes[isV4() ? 12 : 0], buffer.data(), buffer.size());
}

std::string Address::gidText() const {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        if (i > 0 && i % 2 == 0)
            text += ':';
        text += digits[bytes[i] >> 4U];
        text += digits[bytes[i] & 0xfU];
    }
    return text;
}

std::optional<Prefix> Prefix::parse(std::string_view text) {
    const auto slash = text.find('/');
    const auto address = Address::parse(text.substr(0, slash));
    if (!address)
        return std::nullopt;
    const int most = address->isV4() ? 32 : 128;
    const auto length = slash == std::string_view::npos ? most : parseNumber(text.substr(slash + 1));
    if (!length || *length < 0 || *length > most)
        return std::nullopt;
    return Prefix{*address, *length};
}

Prefix Prefix::network() const {
    Prefix result = *this;
    int kept = length + (address.isV4() ? 96 : 0);
    for (auto& byte : result.address.bytes) {
        byte &= static_cast<std::uint8_t>(0xff00U >> std::clamp(kept, 0, 8));
        kept -= 8;
    }
    return result;
}

bool Prefix::contains(const Address& other) const {
    return other.isV4() == address.isV4() && Prefix{other, length}.network() == network();
}

std::string Prefix::text() const { return address.text() + "/" + std::to_string(length); }

} // namespace weft
