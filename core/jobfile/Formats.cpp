#include "jobfile/Formats.h"

#include "base/Decode.h"
#include "jobfile/EnvLines.h"

namespace weft::jobfile {
namespace {

// What would make a shell do more than assign.
bool needsShell(std::string_view line) {
    const auto words = splitWords(line);
    const bool isUnbalanced = std::ranges::count(line, '"') % 2 == 1 || line.ends_with('\\');
    const auto startsJob = [](std::string_view word) {
        return isEnvLine(word) || word.starts_with("./") ||
               startsWithAnyOf(baseName(word), "torchrun mpirun mpiexec srun python deepspeed docker bash");
    };
    const bool isBare = line.find_first_of("\"'#") == std::string_view::npos;
    return isUnbalanced || hasText(line, "=(") || (isBare && std::any_of(words.begin() + 1, words.end(), startsJob));
}

// It exports its settings, and keeps other variables for the script that sources it.
bool isMeantForShell(const std::vector<std::string_view>& lines) {
    const auto exports = [](std::string_view line) { return line.starts_with("export "); };
    const auto isScriptsOwn = [](std::string_view line) {
        return isEnvLine(line) && !isFabricName(line.substr(0, line.find('=')));
    };
    return std::ranges::any_of(lines, exports) && std::ranges::any_of(lines, isScriptsOwn);
}

bool isManifestLine(std::string_view line) {
    return startsWithAnyOf(line, "apiVersion: kind: \"apiVersion\" \"kind\"") || line.starts_with("- apiVersion:");
}

bool isCompose(const std::vector<std::string_view>& lines) {
    const auto hasServices = [](std::string_view line) {
        return line.starts_with("services:") || line.starts_with("  \"services\": {");
    };
    const auto hasKind = [](std::string_view line) { return isManifestLine(line) || line.starts_with("  \"kind\":"); };
    return std::ranges::any_of(lines, hasServices) && std::ranges::none_of(lines, hasKind);
}

} // namespace

JobFormat formatOf(const Source& source) {
    const std::string name = lower(baseName(source.name()));
    const std::string_view extension = hasText(name, ".") ? std::string_view(name).substr(name.rfind('.') + 1) : "";
    const std::string plain = cleanPaste(source.text());
    auto lines = splitLines(plain);
    const bool isScript = !lines.empty() && trim(lines.front()).starts_with("#!");
    const bool hasDirectives =
        std::ranges::any_of(lines, [](std::string_view line) { return line.starts_with("#SBATCH"); });
    std::erase_if(lines, isRemarkOrBlank);
    const std::string_view first = lines.empty() ? "" : trim(lines.front());

    if (isScript || hasDirectives)
        return JobFormat::Shell;
    if ((extension == "conf" && !isMeantForShell(lines)) || hasText(name, "nccl.conf") || hasText(name, "rccl.conf"))
        return JobFormat::NcclConf;
    if (isOneOf(extension, "sh bash sbatch slurm"))
        return JobFormat::Shell;
    if (hasAnyOf(name, "dockerfile containerfile") && !isOneOf(extension, "yaml yml json"))
        return JobFormat::Dockerfile;
    if (isCompose(lines) && (isOneOf(extension, "yaml yml json") || !hasAnyOf(replaceAll(plain, "<<:", ""), "<<")))
        return JobFormat::Compose;
    if (isOneOf(extension, "yaml yml json") || first.starts_with("---") ||
        (first.starts_with('{') && hasText(plain, "\"kind\"")) ||
        (!hasText(plain, "<<") && std::ranges::any_of(lines, isManifestLine)) || isManifestLine(first))
        return JobFormat::Kubernetes;
    if (first.starts_with("FROM ") || first.starts_with("ARG ") || first.starts_with("ENV "))
        return JobFormat::Dockerfile;
    const bool onlyAssigns = std::ranges::all_of(lines, isEnvLine) && std::ranges::none_of(lines, needsShell);
    return onlyAssigns ? JobFormat::EnvFile : JobFormat::Shell;
}

std::vector<Job> readShell(Sources& sources, FileId file) {
    Interpreter shell(sources, file);
    shell.runFile();
    if (shell.launches().hasProgram() || !shell.stoppedAtConditionalExit())
        return shell.jobs(JobFormat::Shell);
    Interpreter persistent(sources, file);
    persistent.ignoreConditionalExits();
    persistent.runFile();
    return persistent.jobs(JobFormat::Shell);
}

} // namespace weft::jobfile
