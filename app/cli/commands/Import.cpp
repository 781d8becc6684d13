#include "collect/Import.h"
#include "base/Json.h"
#include "cli/Clusters.h"
#include "snapshot/Redactor.h"
#include "snapshot/Snapshot.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::cli {
namespace {

Json importNotesJson(const std::vector<ImportNote>& notes) {
    Json list = Json::array();
    for (const ImportNote& note : notes) {
        Json& entry = list.emplace_back(
            Json{{"file", note.file}, {"line", note.line}, {"what", note.what}, {"detail", note.detail}});
        if (!note.node.empty())
            entry["node"] = note.node;
        if (note.damaged)
            entry["damaged"] = true;
    }
    return list;
}

class ImportCommand final : public Command {
public:
    const char* name() const override { return "import"; }
    const char* summary() const override { return "Make a snapshot from pasted tool output, without SSH"; }

    void declare(Options& options) override {
        options.arguments("FILE", m_files, "Transcripts or bare output; node-NAME.txt describes node NAME");
        options.value("-o,--output", "FILE", m_output, "The snapshot to write, or @NAME to add to a saved cluster");
        options.value("--seen-in", "PLACE", m_seenIn, "Where the commands ran: host, slurm, container or pod");
        options.value("--node", "NAME", m_node, "The node that all the files describe");
        options.flag("--redact", m_redact, "Save stand-ins for host names, addresses and GUIDs");
        options.flag("--print-commands", m_printCommands, "List the commands worth running on a node, and exit");
        options.flag("--json", m_json, "Report what was understood and skipped as JSON");
    }

    Result<Exit> run() override {
        if (m_printCommands) {
            fmt::print("{}", pasteCommands());
            return Exit::Ok;
        }
        return checkUsage()
            .and_then([this] { return loadPastes(); })
            .and_then([this](const std::vector<Paste>& pastes) {
                return isSavedSource(m_output) ? importToSaved(pastes) : importToFile(pastes);
            });
    }

private:
    Result<void> checkUsage() const {
        if (m_files.empty())
            return fail("name the files to import, or `-` for standard input");
        if (m_output.empty())
            return fail("say where to write the snapshot, with `-o FILE`");
        if (m_redact && isSavedSource(m_output))
            return fail("a saved cluster keeps the real names; `weft redact` copies it without them");
        if (m_json && isStandardOutput(m_output))
            return fail("`--json` and `-o -` both want standard output");
        if (!m_seenIn.empty() && !parseEnum<Place>(m_seenIn))
            return fail(fmt::format("`--seen-in` takes host, slurm, container or pod, not {}", quote(m_seenIn)));
        return {};
    }

    Result<Exit> importToSaved(const std::vector<Paste>& pastes) const {
        return SavedCluster::named(m_output).and_then([&](const SavedCluster& saved) {
            return importInto(saved, pastes, parseEnum<Place>(m_seenIn)).map([&](const Imported& imported) {
                const Exit exit = report(imported);
                std::fflush(stdout);
                tellProgress(saved);
                return exit;
            });
        });
    }

    Result<Exit> importToFile(const std::vector<Paste>& pastes) const {
        return importPastes(pastes, {}, parseEnum<Place>(m_seenIn)).and_then([this](Imported&& imported) {
            carryOverFromFile(m_output, imported.cluster);
            return told(saveCluster(m_redact ? redacted(imported.cluster) : imported.cluster, m_output,
                                    lineageOf(m_files, m_output)))
                .map([&] { return report(imported); });
        });
    }

    Result<std::vector<Paste>> loadPastes() const {
        std::vector<Paste> pastes;
        for (const std::string& file : m_files) {
            auto paste = loadPaste(file);
            if (!paste)
                return fail(paste.error());
            std::error_code ignored;
            if (std::filesystem::equivalent(file, m_output, ignored) && !hasText(paste->text, "\"weft-snapshot\""))
                return fail("is both a paste and the output; the snapshot would overwrite it", file);
            if (!m_node.empty())
                paste->node = m_node;
            pastes.push_back(std::move(*paste));
        }
        return pastes;
    }

    Exit report(const Imported& imported) const {
        if (m_json)
            fmt::print("{}", jsonText({{"nodes", imported.nodes},
                                       {"understood", importNotesJson(imported.understood)},
                                       {"skipped", importNotesJson(imported.skipped)}}));
        else if (isStandardOutput(m_output))
            fmt::print(stderr, "{}", importSummary(imported));
        else
            fmt::print("{}Wrote {}\n", importSummary(imported), printable(m_output));
        return Exit::Ok;
    }

    Names m_files;
    std::string m_output;
    std::string m_seenIn;
    std::string m_node;
    bool m_printCommands = false;
    bool m_redact = false;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makeImportCommand() { return std::make_unique<ImportCommand>(); }

} // namespace weft::cli
