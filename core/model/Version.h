#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

struct Behaviour;

// A release of NCCL, RCCL or UCX. Without a patch number it means the last patch of that series.
struct Version {
    static constexpr int lastPatch = 999;

    int series = 0;
    int release = 0;
    int patch = lastPatch;

    // "2.21", "v2.21.5-1", "2.21.5+cuda12.4", "(2, 21, 5)" as PyTorch prints it, or the code 22105.
    static std::optional<Version> parse(std::string_view text);
    std::string text() const;
    bool atLeast(int s, int r, int p = 0) const { return *this >= Version{s, r, p}; }
    bool before(int s, int r, int p = 0) const { return !atLeast(s, r, p); }
    bool has(const Behaviour& behaviour) const;
    auto operator<=>(const Version&) const = default;
};

// What some releases do. catalog/Releases.h lists them.
struct Behaviour {
    Version since;
    std::string_view source;
    std::optional<Version> until; // the first release without it

    // "2.21", or "2.30.7" where the patch matters.
    std::string sinceText() const;
};

// The releases whose source Weft's rules follow.
constexpr Version oldestKnownNccl{2, 18, 1};
constexpr Version newestKnownNccl{2, 32, 3};

// Even a patch may bring new variables. A series without a patch number is taken to mean the known one.
constexpr bool isNewerThanKnownNccl(Version nccl) {
    return nccl > newestKnownNccl && nccl != Version{newestKnownNccl.series, newestKnownNccl.release};
}

} // namespace weft
