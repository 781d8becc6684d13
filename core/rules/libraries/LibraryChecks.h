#pragma once

#include "predict/libraries/DeviceLists.h"
#include "rules/Checks.h"

// What the rules on the libraries beside NCCL share.
namespace weft {

// One library in one job, on the ranks that share a set of variables.
class LibraryCase {
public:
    LibraryCase(const LibrarySpec& spec, const View& own, const PredictedJob& job, Reporter& reporter);

    // How far a fault reaches: it stops the library anywhere, or harms what goes between nodes, or over the rails.
    // The finding is made as mild as the job's use of the library allows.
    void report(Finding finding, Scope scope, const Rank* rank, const std::string& seen = {}) const;
    void unchecked(const std::string& reason, Scope scope, const Rank* rank) const;

    // The active ports that it takes. Nothing where that is not known.
    std::optional<std::vector<const Nic*>> portsOn(const Rank& rank) const;
    // What the name of each device must hold; empty where nothing is asked or known.
    std::string devicePrefix() const;

    const LibraryUse use;
    const std::string& name;
    const View& view;
    const PredictedJob& predicted;
    const std::vector<DeviceList> lists;
    std::vector<const Rank*> ranks;

private:
    bool isAtStake(Scope scope) const;

    Reporter& m_reporter;
};

// Each that the job uses or names.
void forEachLibrary(const PredictedJob& predicted, Reporter& reporter, void (*check)(const LibraryCase&));

} // namespace weft
