#include "base/HostRange.h"
#include "base/Shell.h"
#include "verify/LiveExecutors.h"
#include "verify/Setup.h"

#include <fmt/format.h>

namespace weft::verify {
namespace {

std::string whereTestsRun(const TestedNodes& tested, const NodeAccess& access) {
    const std::string nodes = fmt::format(
        "{} ({}){}{}", counted(tested.members.size(), "node"), printable(foldHosts(tested.namesOf(tested.everyone()))),
        tested.racks.size() > 1 ? fmt::format(" in {} racks, by {}", tested.racks.size(), tested.rackBasis) : "",
        tested.zones.empty() ? "" : ", paired within and across their leaves");
    const std::string from = access.login.empty() ? "" : " from " + printable(access.login);
    switch (access.via) {
    case Via::Ssh: return fmt::format("Over SSH{}, on {}. The tests load the GPUs and the fabric.", from, nodes);
    case Via::Slurm: return fmt::format("Through Slurm{}, on {}.", from, nodes);
    case Via::Kubectl: return fmt::format("As Kubernetes jobs for {}. Weft writes them, and starts none.", nodes);
    case Via::Local: break;
    }
    return "On this machine. The tests load its GPUs and NICs.";
}

} // namespace

VerifyPreview previewOf(const Setup& setup) {
    const TestedNodes& tested = setup.tested;
    VerifyPreview preview{.where = whereTestsRun(tested, setup.access),
                          .fabricSettings = setup.summary.settings,
                          .states = setup.summary.states,
                          .notes = setup.summary.notes,
                          .refusal = whyOnlyShown(*tested.cluster)};
    const std::string settings = tested.modulesCode() + tested.settingsText();
    for (const std::string_view line : splitLines(settings))
        preview.settings += printable(line) + "\n";
    if (setup.access.via == Via::Slurm && setup.access.slurm.jobId.empty())
        preview.allocation = printable(shellWords(allocationRequest(tested, tested.everyone(), setup.access.slurm)));
    for (const Rung rung : allRungs())
        if (setup.tuning.knobs.empty() && contains(setup.rungs, rung))
            preview.steps.push_back(describeRung(tested, rung, setup.conditions));
    for (const Knob& knob : setup.tuning.knobs) {
        preview.steps.push_back(describeKnob(tested, setup.tuning, knob, setup.conditions));
        preview.notes.insert(preview.notes.end(), knob.notes.begin(), knob.notes.end());
    }
    for (StepPreview& step : preview.steps)
        step.command = printable(step.command);
    if (const std::string leftOut = setup.summary.excludeList(); !leftOut.empty())
        preview.notes.push_back("the plan leaves out " + printable(leftOut));
    for (const std::string& line : nodeNoteLines(setup.summary.unreachable))
        preview.notes.push_back("not tested: " + line);
    return preview;
}

} // namespace weft::verify
