#pragma once

#include "model/Version.h"
#include "predict/ucx/UcxList.h"

#include <map>

namespace weft {

// The transports that UCX_TLS allows, whatever the hardware.
class UcxTransports {
public:
    enum class Use : std::uint8_t { Off, SetUpOnly, Data };

    UcxTransports() = default;
    UcxTransports(const UcxList& list, Version release);

    Use useOf(std::string_view transport) const;
    // The best use of "rc", "ud" or "dc" on such a card.
    Use useOn(std::string_view family, bool isMlx5) const;
    // Of rc_verbs, dc_mlx5 and the like, those that such a card is opened with.
    const Names& openedOn(bool isMlx5) const { return m_opened[isMlx5 ? 1 : 0]; }
    bool carriesRdmaOn(bool isMlx5) const { return m_carriesRdma[isMlx5 ? 1 : 0]; }
    // Shared memory or `self`.
    bool carriesWithinNode() const;
    // The entries that name nothing in this release.
    const Names& unknownNames() const { return m_unknown; }

private:
    std::map<std::string_view, Use> m_uses;
    std::array<Names, 2> m_opened;
    std::array<bool, 2> m_carriesRdma{};
    Names m_unknown;
};

} // namespace weft
