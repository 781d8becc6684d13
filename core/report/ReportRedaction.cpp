#include "report/ReportContent.h"
#include "rules/Rules.h"
#include "snapshot/Redactor.h"

namespace weft {
namespace {

// A log's own words may name any host, in any way.
void dropQuotedLines(Finding& finding) {
    if (!isOfBandwidth(finding))
        finding.evidence.clear();
    if (finding.rule == rules::unexplainedWarning)
        finding.message = "a warning that Weft does not know";
}

class ReportRedaction {
public:
    explicit ReportRedaction(Redactor& redactor) : m_redactor(redactor) {}

    void apply(ReportContent& content) {
        // Hosts that only a measurement names must be known before any sentence is searched for them.
        for (JudgedRun& judged : content.runs)
            rename(judged.run.hosts);
        for (verify::Summary& summary : content.verified)
            nameHostsOf(summary);
        for (verify::NodeNote& note : content.lapsed)
            note.node = m_redactor.host(note.node);
        rename(content.onRuns.judged);
        std::ranges::for_each(content.onRuns.findings, dropQuotedLines);
        content.title = "Redacted cluster";
        content.isRedacted = true;
        redact(content.health);
        redact(content.onRuns);
        if (content.onSettings)
            redact(*content.onSettings);
        redact(content.settingsOrigin);
        redact(content.refusal);
        redact(content.notes);
        for (ReportedSetting& setting : content.settings)
            redact(setting);
        for (LeftOut& group : content.leftOut) {
            rename(group.nodes);
            redact(group.why);
        }
        for (JudgedRun& judged : content.runs)
            redact(judged);
        for (verify::Summary& summary : content.verified)
            redact(summary);
    }

private:
    void rename(Names& hosts) { hosts = m_redactor.hosts(hosts); }
    void redact(std::string& text) { text = m_redactor.text(text); }
    template <class T> void redact(std::vector<T>& list) {
        for (T& item : list)
            redact(item);
    }
    // A file is often named after its hosts or its project, in ways that no search would find.
    void renameFile(std::string& file) {
        if (!file.empty())
            file = m_files.try_emplace(file, "file " + std::to_string(m_files.size() + 1)).first->second;
    }

    void redact(Finding& finding) {
        for (std::string* text : {&finding.message, &finding.effect})
            redact(*text);
        rename(finding.nodes);
        redact(finding.devices);
        redact(finding.evidence);
        renameFile(finding.where.file);
        if (finding.fix)
            redact(finding.fix->text);
    }

    void redact(Verdict& verdict) {
        redact(verdict.findings);
        redact(verdict.suppressed);
        redact(verdict.assumptions);
        rename(verdict.unreachable);
        for (Input& input : verdict.inputs) {
            input.where = {};
            redact(input.what);
            redact(input.reason);
        }
        for (Unchecked& entry : verdict.unchecked) {
            redact(entry.reason);
            rename(entry.nodes);
        }
    }

    void redact(ReportedSetting& setting) {
        const bool namesHost = setting.name == "MASTER_ADDR" || setting.name == "NCCL_COMM_ID";
        setting.value = namesHost ? "(redacted)" : m_redactor.text(setting.value);
        rename(setting.nodes);
        redact(setting.reason);
    }

    void redact(JudgedRun& judged) {
        renameFile(judged.run.file);
        redact(judged.reading);
        if (judged.ceiling)
            redact(judged.ceiling->reason);
    }

    void redact(verify::Measurement& measurement) {
        rename(measurement.nodes);
        redact(measurement.rail);
        redact(measurement.detail);
    }

    void nameHostsOf(verify::Summary& summary) {
        rename(summary.nodes);
        for (auto* notes : {&summary.exclude, &summary.unreachable})
            for (verify::NodeNote& note : *notes)
                note.node = m_redactor.host(note.node);
    }

    void redact(verify::Summary& summary) {
        const auto redactSentence = [&](std::string& text) {
            for (const verify::RackNodes& rack : summary.racks)
                if (rack.name.size() > 2 && !Prefix::parse(rack.name))
                    text = replaceAll(text, rack.name, m_redactor.label(rack.name));
            redact(text);
        };
        for (verify::RungResult& rung : summary.rungs) {
            redactSentence(rung.summary);
            std::ranges::for_each(rung.conclusions, redactSentence);
            redact(rung.measurements);
        }
        for (verify::Experiment& experiment : summary.experiments) {
            redact(experiment.change);
            redact(experiment.summary);
            redact(experiment.notes);
        }
        for (verify::NodeNote& note : summary.exclude) {
            redactSentence(note.why);
            redact(note.ports);
        }
        for (verify::NodeNote& note : summary.unreachable)
            note.why = "the reason is redacted";
        std::ranges::for_each(summary.notes, redactSentence);
    }

    Redactor& m_redactor;
    std::map<std::string, std::string> m_files;
};

} // namespace

void redactReport(ReportContent& content, Redactor& redactor) { ReportRedaction(redactor).apply(content); }

} // namespace weft
