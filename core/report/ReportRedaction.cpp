#include "base/HostRange.h"
#include "base/Shell.h"
#include "base/Words.h"
#include "catalog/Secrets.h"
#include "report/ReportContent.h"
#include "rules/Rules.h"
#include "snapshot/StandIns.h"

namespace weft {
namespace {

// A log's own words may name any host, in any way.
void dropQuotedLines(Finding& finding) {
    if (!isOfBandwidth(finding))
        finding.evidence.clear();
    if (finding.rule == rules::unexplainedWarning)
        finding.message = "a warning that Weft does not know";
}

using ChangeText = std::function<void(std::string&)>;

void changeSentences(Verdict& verdict, const ChangeText& change) {
    for (auto* findings : {&verdict.findings, &verdict.suppressed}) {
        for (Finding& finding : *findings) {
            change(finding.message);
            change(finding.effect);
            std::ranges::for_each(finding.devices, change);
            std::ranges::for_each(finding.evidence, change);
            if (finding.fix)
                change(finding.fix->text);
        }
    }
    std::ranges::for_each(verdict.inputs, change, &Input::what);
    std::ranges::for_each(verdict.inputs, change, &Input::reason);
    std::ranges::for_each(verdict.assumptions, change);
    std::ranges::for_each(verdict.unchecked, change, &Unchecked::reason);
}

void changeSentences(verify::Summary& summary, const ChangeText& change) {
    for (verify::RungResult& rung : summary.rungs) {
        change(rung.summary);
        std::ranges::for_each(rung.conclusions, change);
        std::ranges::for_each(rung.measurements, change, &verify::Measurement::rail);
        std::ranges::for_each(rung.measurements, change, &verify::Measurement::detail);
    }
    for (verify::Experiment& experiment : summary.experiments) {
        change(experiment.change);
        change(experiment.summary);
        std::ranges::for_each(experiment.notes, change);
    }
    for (verify::NodeNote& note : summary.exclude) {
        change(note.why);
        std::ranges::for_each(note.ports, change);
    }
    std::ranges::for_each(summary.notes, change);
}

std::vector<Verdict*> verdictsOf(ReportContent& content) {
    std::vector<Verdict*> verdicts{&content.health, &content.onRuns};
    if (content.onSettings)
        verdicts.push_back(&*content.onSettings);
    return verdicts;
}

void changeSentences(ReportContent& content, const ChangeText& change) {
    for (Verdict* verdict : verdictsOf(content))
        changeSentences(*verdict, change);
    change(content.settingsOrigin);
    change(content.refusal);
    std::ranges::for_each(content.notes, change);
    std::ranges::for_each(content.settings, change, &ReportedSetting::reason);
    std::ranges::for_each(content.leftOut, change, &LeftOut::why);
    for (ChoiceGroup& group : content.choices) {
        for (auto* lines : {&group.lines, &group.ucxLines}) {
            std::ranges::for_each(*lines, change, &ChoiceGroup::Line::value);
            std::ranges::for_each(*lines, change, &ChoiceGroup::Line::reason);
        }
    }
    for (JudgedRun& judged : content.runs) {
        change(judged.reading);
        if (judged.ceiling)
            change(judged.ceiling->reason);
    }
    for (verify::Summary& summary : content.verified)
        changeSentences(summary, change);
}

// Hosts that only a measurement names must be known before any sentence is searched for them.
void renameHostsAndFiles(ReportContent& content, StandIns& standIns) {
    const auto rename = [&standIns](Names& hosts) { hosts = standIns.hosts(hosts); };
    // A file is often named after its hosts or its project, in ways that no search would find.
    std::map<std::string, std::string> files;
    const auto renameFile = [&files](std::string& file) {
        if (!file.empty())
            file = files.try_emplace(file, "file " + std::to_string(files.size() + 1)).first->second;
    };
    for (JudgedRun& judged : content.runs) {
        rename(judged.run.hosts);
        renameFile(judged.run.file);
    }
    for (verify::Summary& summary : content.verified) {
        rename(summary.nodes);
        for (verify::NodeNote& note : summary.exclude)
            note.node = standIns.host(note.node);
        for (verify::NodeNote& note : summary.unreachable)
            note = {standIns.host(note.node), "the reason is redacted"};
        for (verify::RungResult& rung : summary.rungs)
            std::ranges::for_each(rung.measurements, rename, &verify::Measurement::nodes);
    }
    for (verify::NodeNote& note : content.lapsed)
        note.node = standIns.host(note.node);
    for (Verdict* verdict : verdictsOf(content)) {
        rename(verdict->judged);
        for (Input& input : verdict->inputs)
            renameFile(input.where.file);
        rename(verdict->unreachable);
        std::ranges::for_each(verdict->unchecked, rename, &Unchecked::nodes);
        for (auto* findings : {&verdict->findings, &verdict->suppressed}) {
            for (Finding& finding : *findings) {
                rename(finding.nodes);
                renameFile(finding.where.file);
            }
        }
    }
    std::ranges::for_each(content.settings, rename, &ReportedSetting::nodes);
    std::ranges::for_each(content.choices, rename, &ChoiceGroup::nodes);
    std::ranges::for_each(content.leftOut, rename, &LeftOut::nodes);
}

// What a sentence may quote of the job or the plan, and no search would know for the site's own.
Names siteWordsOf(const Job& job, const Plan& plan) {
    Names words = job.container ? job.container->images : Names();
    if (job.container)
        words.insert(words.end(), job.container->networks.begin(), job.container->networks.end());
    words.push_back(job.name);
    for (const SyntaxIssue& issue : job.syntaxIssues)
        words.push_back(issue.text);
    // What was not understood may be anything: a program, a file, a line.
    for (const Input& input : job.inputs) {
        words.push_back(input.what);
        const auto pieces = split(input.reason, '`');
        for (std::size_t i = 1; i < pieces.size(); i += 2)
            words.emplace_back(pieces[i]);
    }
    for (const auto& [file, text] : job.texts)
        words.insert(words.end(), {file, std::string(baseName(file))});
    for (const Setting& setting : job.settings)
        if (setting.operation == Operation::Source && setting.value)
            words.push_back(*setting.value);
    for (const char* id :
         {"image", "account", "partition", "queue", "namespace", "name", "networks", "selector", "tolerations",
          "claim-template", "device-class", "device-selector", "mounts", "modules", "sbatch-options", "srun-options"}) {
        if (const auto answer = plan.answers.find(id); answer != plan.answers.end()) {
            words.push_back(answer->second);
            std::ranges::copy(readWords(answer->second).value_or(Names()), std::back_inserter(words));
        }
    }
    std::erase_if(
        words, [](const std::string& word) { return word.empty() || (isVariableName(word) && mayShowValueOf(word)); });
    return words;
}

} // namespace

void hideSecrets(ReportContent& content) {
    changeSentences(content, [](std::string& text) { text = withoutSecrets(text); });
    for (ReportedSetting& setting : content.settings)
        setting.value = withoutSecrets(setting.value);
}

void redactReport(ReportContent& content, StandIns& standIns, const Job& job, const Plan& plan) {
    content.title = "Redacted cluster";
    content.isRedacted = true;
    renameHostsAndFiles(content, standIns);
    const auto listed = plan.answers.find("nodelist");
    standIns.hosts(listed == plan.answers.end() ? job.nodes : expandHosts(listed->second).value_or(Names()));
    std::ranges::for_each(content.onRuns.findings, dropQuotedLines);
    for (ReportedSetting& setting : content.settings)
        setting.value = standIns.value(setting.name, setting.value);
    for (verify::Summary& summary : content.verified)
        for (const verify::RackNodes& rack : summary.racks)
            if (rack.name.size() > 2 && !Prefix::parse(rack.name))
                changeSentences(
                    summary, [&](std::string& text) { text = replaceAll(text, rack.name, standIns.label(rack.name)); });
    const Names siteWords = siteWordsOf(job, plan);
    changeSentences(content, [&](std::string& text) {
        for (const std::string& word : siteWords)
            if (text == word && !hasText(word, " "))
                text = standIns.label(word);
            else if (hasText(text, quote(word)))
                text = replaceAll(text, quote(word), quote(standIns.label(word)));
        text = standIns.text(text);
    });
}

} // namespace weft
