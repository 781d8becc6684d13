#include "rules/libraries/LibraryChecks.h"

// The table's pitfalls: a transport that does not suit the fabric, or a driver that the host lacks.
namespace weft {
namespace {

void judgePitfall(const Pitfall& pitfall, const LibraryCase& library, const Rank* rank) {
    std::vector<const Hca*> rails;
    for (const Nic* rail : rank ? rank->nics->rails() : std::vector<const Nic*>())
        if (rail->hca)
            rails.push_back(rail->hca);
    const Choice<bool> falls =
        fallsInto(pitfall, library.use, library.predicted.fabric().technology, rank ? &rank->node() : nullptr, rails);
    if (!falls.chosen())
        library.unchecked(falls.reason, Scope::OnFabric, rank);
    else if (falls.value)
        library.report({.severity = pitfall.severity,
                        .message = pitfall.message,
                        .where = spanOf(library.view, pitfall.at),
                        .effect = pitfall.effect,
                        .fix = fixOfChanges(pitfall.fix.text, pitfall.fix.changes)},
                       Scope::OnFabric, rank);
}

template <Pitfall::Kind kind> void checkPitfalls(const PredictedJob& predicted, Reporter& reporter) {
    forEachLibrary(predicted, reporter, [](const LibraryCase& library) {
        for (const Pitfall& pitfall : library.use.spec.pitfalls) {
            if (pitfall.kind != kind)
                continue;
            if (library.ranks.empty())
                judgePitfall(pitfall, library, nullptr);
            for (const Rank* rank : library.ranks)
                judgePitfall(pitfall, library, rank);
        }
    });
}

} // namespace

const Rule rules::libraryTransportWrong{
    .text = {"library-transport-wrong", "NVSHMEM, Mooncake or NIXL takes a transport that does not suit the fabric",
             "MC_FORCE_TCP and MC_FORCE_MNNVL count when they are set to anything, 0 included. On EFA each library "
             "must be told: NVSHMEM by NVSHMEM_REMOTE_TRANSPORT and NVSHMEM_LIBFABRIC_PROVIDER, Mooncake by its "
             "protocol, and NIXL by its backend. Away from EFA, NIXL's libfabric backend takes TCP.",
             "export MC_FORCE_TCP=0", "unset MC_FORCE_TCP"},
    .onJob = {checkPitfalls<Pitfall::Kind::Transport>}};

const Rule rules::libraryDriverMissing{
    .text = {"library-driver-missing", "The host lacks a driver or an option that NVSHMEM or Mooncake needs",
             "DeepEP has the GPU post its own RDMA requests, which NVSHMEM calls IBGDA. That takes mlx5 devices, and "
             "either the GPU driver's PeerMappingOverride or GDRCopy. Mooncake registers GPU memory through "
             "`nvidia_peermem` unless WITH_NVIDIA_PEERMEM is 0."},
    .onJob = {checkPitfalls<Pitfall::Kind::Driver>}};

} // namespace weft
