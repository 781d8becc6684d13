#include "jobfile/Rewrites.h"

#include "base/Json.h"
#include "base/Shell.h"
#include "jobfile/Launches.h"
#include "jobfile/Page.h"

#include <fmt/format.h>

namespace weft::jobfile {
namespace {

using Rewrites = std::vector<Rewrite>;

constexpr std::string_view forwardingOptions = "-x -e --env -genv -env";

std::size_t endOf(const Span& span) { return span.offset + span.length; }
bool isQuote(char c) { return c == '"' || c == '\''; }

std::string inDoubleQuotes(std::string_view value) {
    std::string text = "\"";
    for (const char c : value)
        text += hasText("\"\\$`", {&c, 1}) ? std::string{'\\', c} : std::string{c};
    return text + "\"";
}

std::string asYamlString(std::string_view value) { return std::string(trim(jsonText(replaceAll(value, "$", "$$")))); }

Names spellingsOf(const Job& job, const Change& change, std::string_view written = {}) {
    if (change.kind == Change::Kind::Prepend) {
        const std::string quoted = inDoubleQuotes(change.value);
        const std::string path = fmt::format("{0}${{{1}:+:${1}}}", quoted.substr(1, quoted.size() - 2), change.name);
        return {"\"" + path + "\"", path};
    }
    const std::string& value = change.value;
    Names spellings;
    if (written.starts_with('"'))
        spellings = {inDoubleQuotes(value), asYamlString(value)};
    if (written.starts_with('\''))
        spellings = {"'" + value + "'"};
    if (job.format == JobFormat::Shell)
        spellings.push_back(shellWord(value));
    if (!hasAnyOf(value, "* ? [") || job.format == JobFormat::NcclConf || job.format == JobFormat::EnvFile)
        spellings.push_back(value);
    spellings.insert(spellings.end(), {asYamlString(value), inDoubleQuotes(value), shellWord(value), value});
    return spellings;
}

Rewrites replacingValue(const Job& job, const Change& change, const Setting& setting) {
    const Span& where = setting.valueSpan;
    const Page page(job, where.file);
    const std::string_view written = page.between(where.offset, endOf(where));
    Rewrites rewrites;
    // In ${NAME:-default}, only the default is at fault.
    const std::size_t fallback = written.find(":-");
    if (change.kind == Change::Kind::Set && fallback != std::string_view::npos &&
        hasText(written.substr(fallback), "}"))
        rewrites.push_back(
            {page.replace(where.offset + fallback + 2, where.offset + written.rfind('}'), change.value)});
    if (change.kind == Change::Kind::Set && isQuote(page.at(endOf(where))))
        rewrites.push_back({page.replace(where.offset, endOf(where), change.value)});
    for (const std::string& spelling : spellingsOf(job, change, written))
        rewrites.push_back({page.replace(where.offset, endOf(where), spelling)});
    // In a YAML list, NAME=VALUE takes its quotes as a whole.
    if (job.format == JobFormat::Compose && endOf(setting.nameSpan) + 1 == where.offset)
        rewrites.push_back(
            {page.replace(setting.nameSpan.offset, endOf(where), asYamlString(change.name + "=" + change.value))});
    return rewrites;
}

// Only a value that is written out in its word.
Rewrites replacingOption(const Job& job, const Change& change) {
    const auto option = job.option(change.name);
    if (!option || option->text.empty() || !job.texts.contains(option->where.file))
        return {};
    const Page page(job, option->where.file);
    const std::size_t at = page.between(option->where.offset, endOf(option->where)).rfind(option->text);
    if (at == std::string_view::npos)
        return {};
    const std::size_t begin = option->where.offset + at;
    Rewrites rewrites;
    for (const std::string& spelling : {change.value, inDoubleQuotes(change.value)})
        rewrites.push_back({page.replace(begin, begin + option->text.size(), spelling)});
    return rewrites;
}

// Each NAME of `-x NAME`, with the offset of its option.
std::vector<std::pair<std::size_t, std::size_t>> forwardingsOf(const Page& page, const std::string& name) {
    std::vector<std::pair<std::size_t, std::size_t>> found;
    for (const std::string_view option : {" -x ", " -e ", " --env "}) {
        const std::string wanted = std::string(option) + name;
        for (std::size_t at = 0; (at = page.text().find(wanted, at)) != std::string_view::npos; at += wanted.size())
            if (hasText(" \r\n", std::string(1, page.at(at + wanted.size()))))
                found.emplace_back(at + 1, at + option.size());
    }
    return found;
}

// The words from `begin` to `end`, and their line if nothing else is on it.
Edit droppingWords(const Page& page, std::size_t begin, std::size_t end) {
    const std::string_view rest = trim(page.after(end));
    if (!trim(page.before(begin)).empty() || !(rest.empty() || rest == "\\"))
        return rest.empty() ? page.replace(page.text().find_last_not_of(" \t", begin - 1) + 1, end, "")
                            : page.replace(begin, page.skipBlanks(end), "");
    const std::string_view previous = page.previousLine(begin);
    if (rest.empty() && previous.ends_with('\\'))
        return page.replace(static_cast<std::size_t>(previous.data() - page.text().data()) +
                                previous.find_last_not_of(" \t\\") + 1,
                            end, "");
    return page.dropLines(begin, end);
}

Rewrites removingFromYaml(const Page& page, std::size_t begin, std::size_t end) {
    const std::size_t open = page.text().rfind('{', begin);
    const std::size_t close = page.text().find('}', end);
    Rewrites rewrites;
    if (isOneOf(trim(page.previousLine(begin)).substr(std::min<std::size_t>(2, trim(page.previousLine(begin)).size())),
                "-x \"-x\" '-x'"))
        rewrites.push_back({page.dropLines(page.lineStart(begin) - 1, end)});
    const std::string_view lead = trim(page.before(begin));
    const std::string_view rest = trim(page.after(end));
    const bool isEntry = lead.empty() || startsWithAnyOf(lead.substr(lead.starts_with("- ") ? 2 : 0), "name: value:");
    if ((isEntry && (rest.empty() || rest.starts_with('#'))) || lead.starts_with("- {"))
        rewrites.push_back({page.dropLines(begin, end)});
    if (open != std::string_view::npos && close != std::string_view::npos) {
        const std::size_t next = page.text().find_first_not_of(", \t\r\n", close + 1);
        const bool isLast = page.at(next) == ']';
        rewrites.push_back({isLast ? page.replace(page.text().find_last_not_of(", \t\r\n", open - 1) + 1, close + 1, "")
                                   : page.replace(open, std::min(next, page.text().size()), "")});
    }
    for (const std::string_view option : {"\"-x\", ", "-x, "})
        if (page.before(begin).ends_with(option) && page.at(end) == ',')
            rewrites.push_back({page.replace(begin - option.size(), page.skipBlanks(end + 1), "")});
    return rewrites;
}

// Compose refuses an `environment` with nothing under it.
Rewrites removingFromCompose(const Page& page, std::size_t begin, std::size_t end) {
    if (!trim(page.before(begin)).empty() && trim(page.before(begin)) != "-")
        return {};
    const std::size_t next = page.text().find_first_not_of(" \t\r\n", page.lineEnd(end));
    const bool isLast = next == std::string_view::npos || page.indent(next) < page.indent(begin) ||
                        (trim(page.before(begin)) == "-" && !hasText("-#", page.between(next, next + 1)));
    const bool isOnly = isLast && trim(page.previousLine(begin)) == "environment:";
    return {{page.dropLines(isOnly ? page.lineStart(begin) - 1 : begin, end)}};
}

// From a JSON object in a word of a script, whose quotes may be escaped. One of its commas goes with it.
Rewrites removingMember(const Page& page, std::size_t begin, std::size_t end) {
    const std::string_view text = page.text();
    const std::size_t before = text.find_last_not_of("\\\" \t\r\n", begin - 1);
    const std::size_t close = text.find('"', end);
    const std::size_t after = text.find_first_not_of(" \t\r\n", close + 1);
    if (before == std::string_view::npos || close == std::string_view::npos || close > end + 1)
        return {};
    if (page.at(after) == ',')
        return {{page.replace(before + 1, after + 1, "")}};
    return {{page.replace(page.at(before) == ',' ? before : before + 1, close + 1, "")}};
}

Rewrites removing(const Job& job, const Setting& setting) {
    const Page page(job, setting.nameSpan.file);
    const Span& value = setting.valueSpan.file == setting.nameSpan.file ? setting.valueSpan : setting.nameSpan;
    std::size_t begin = std::min(setting.nameSpan.offset, value.offset);
    std::size_t end = std::max(endOf(setting.nameSpan), endOf(value));
    if (job.format == JobFormat::NcclConf)
        return {{page.dropLines(begin, end)}};
    if (const std::string_view next = page.after(endOf(setting.nameSpan));
        startsWithAnyOf(next, "\" \\\"") && trim(next.substr(next.find('"') + 1)).starts_with(':'))
        return end > endOf(setting.nameSpan) ? removingMember(page, begin, end) : Rewrites{};
    if (value.line > setting.nameSpan.line + 1 ||
        (value.offset < setting.nameSpan.offset && job.format != JobFormat::Kubernetes))
        return {};
    if (isQuote(page.at(begin - 1)) && page.at(end) == page.at(begin - 1)) {
        --begin;
        ++end;
    }
    const bool isWord = page.at(endOf(setting.nameSpan)) == '=' || value.line == setting.nameSpan.line;
    Rewrites rewrites = job.format == JobFormat::Kubernetes ? removingFromYaml(page, begin, end)
                        : job.format == JobFormat::Compose  ? removingFromCompose(page, begin, end)
                                                            : Rewrites{};
    if (!isWord || page.at(endOf(setting.nameSpan)) == ':')
        return rewrites;
    const auto words = splitWords(page.before(begin));
    const std::string_view lead = words.empty() ? "" : words.back();
    const std::string_view rest = trim(page.after(end));
    const bool isAlone = rest.empty() || startsWithAnyOf(rest, "# ; &&");
    if (isOneOf(lead, forwardingOptions) || isOneOf(lead, "--env= -e=") ||
        (isAlone && isOneOf(lead, "export unset ENV")))
        begin = static_cast<std::size_t>(lead.data() - page.text().data());
    const bool takesSeparator =
        isOneOf(lead, "export unset") && startsWithAnyOf(rest, "; &&") && !rest.starts_with(";;");
    Rewrite plain{
        droppingWords(page, begin, takesSeparator ? page.skipBlanks(end) + (rest.starts_with(';') ? 1 : 2) : end)};
    for (const auto& [option, name] : forwardingsOf(page, setting.name))
        plain.push_back(droppingWords(page, option, name + setting.name.size()));
    rewrites.push_back(plain);
    if (page.at(begin - 1) == ',')
        rewrites.insert(rewrites.begin(), {page.replace(begin - 1, end, "")});
    rewrites.push_back({page.replace(begin, end, ":")}); // a branch may not be left empty
    return rewrites;
}

Rewrites renaming(const Job& job, const Change& change, const Setting& setting) {
    const Page page(job, setting.nameSpan.file);
    Rewrite rewrite{page.replace(setting.nameSpan.offset, endOf(setting.nameSpan), change.value)};
    for (const auto& [option, name] : forwardingsOf(page, setting.name))
        rewrite.push_back(page.replace(name, name + setting.name.size(), change.value));
    return {rewrite};
}

// After `mpirun` or `docker run`, whether these are words of a script or items of a YAML list.
void addAsOption(Rewrites& rewrites, const Job& job, const std::string& word, const std::string& item) {
    if (job.container && job.container->runtime == Runtime::Docker && job.container->where &&
        job.format != JobFormat::Compose)
        rewrites.push_back({Page(job, job.container->where.file).insert(endOf(job.container->where), " -e " + word)});
    if (job.launcher != Launcher::Mpirun || !job.launch)
        return;
    const Page page(job, job.launch.file);
    const std::size_t end = endOf(job.launch);
    const std::size_t itemEnd = end + (isQuote(page.at(end)) ? 1 : 0);
    const bool isItem = job.format == JobFormat::Kubernetes &&
                        (trim(page.after(itemEnd)).empty() || hasText(",]", page.after(itemEnd).substr(0, 1)));
    if (!isItem)
        rewrites.push_back({page.insert(itemEnd, " -x " + word)});
    else if (trim(page.after(itemEnd)).empty())
        rewrites.push_back(
            {page.addLineAfter(end, fmt::format("{0}- -x\n{0}- {1}", page.indent(end), asYamlString(item)))});
    if (isItem)
        rewrites.push_back({page.insert(itemEnd, ", \"-x\", " + asYamlString(item))});
    if (isItem)
        rewrites.push_back({page.insert(end, " -x " + word)});
}

// Beside `model`, and written as it is.
void addLike(Rewrites& rewrites, const Job& job, const Setting& model, const Change& change, const std::string& word) {
    const Page page(job, model.nameSpan.file);
    const std::size_t name = model.nameSpan.offset - (isQuote(page.at(model.nameSpan.offset - 1)) ? 1 : 0);
    const std::size_t end = model.valueSpan.file == model.nameSpan.file ? std::max(endOf(model.valueSpan), name) : name;
    const std::string lead(page.before(name));
    const std::string_view rest = trim(page.after(end));
    const std::string value = asYamlString(change.value);
    if (trim(lead) == "- name:")
        return rewrites.push_back(
            {page.addLineAfter(end, fmt::format("{}{}\n{}  value: {}", lead, change.name, page.indent(name), value))});
    if (const std::size_t open = page.text().rfind('{', name);
        hasAnyOf(lead, "name: \"name\":") && open != std::string_view::npos) {
        const std::string entry = fmt::format(R"({{"name": "{}", "value": {}}})", change.name, value);
        return rewrites.push_back({trim(page.before(open)) == "-"
                                       ? page.addLineAfter(end, std::string(page.before(open)) + entry)
                                       : page.insert(open, entry + ", ")});
    }
    if (!trim(lead).empty() && !isOneOf(trim(lead), "export ENV") && !isOneOf(trim(lead), forwardingOptions))
        return;
    if (page.at(endOf(model.nameSpan)) == ':')
        rewrites.push_back({page.addLineAfter(end, lead + change.name + ": " + value)});
    else if (rest == "\\")
        rewrites.push_back({page.addLineAfter(
            end, (isOneOf(trim(lead), "export ENV") ? std::string(lead.size(), ' ') : lead) + word + " \\")});
    else if (rest.empty() || rest.starts_with('#'))
        rewrites.push_back({page.previousLine(name).ends_with('\\')
                                ? page.insert(page.lineStart(name), lead + word + " \\\n")
                                : page.addLineAfter(end, lead + word)});
}

void addEnvList(Rewrites& rewrites, const Job& job, const Change& change) {
    const Span& key = job.container->where;
    const Page page(job, key.file);
    const std::string indent(page.before(key.offset).size(), ' ');
    if (hasText(page.text(), indent + "env: []") || hasAnyOf(page.before(key.offset), "{ ,"))
        return;
    const std::string entry =
        fmt::format("{0}- name: {1}\n{0}  value: {2}", indent, change.name, asYamlString(change.value));
    const std::size_t emptyList = page.text().find("\n" + indent + "env:", key.offset);
    if (emptyList != std::string_view::npos)
        rewrites.push_back({page.addLineAfter(emptyList + 1, entry)});
    rewrites.push_back({page.addLineAfter(key.offset, indent + "env:\n" + entry)});
}

// In the service's own `environment`, whichever form that has, or in a new one.
void addToService(Rewrites& rewrites, const Job& job, const Change& change) {
    const Span& service = job.container->where;
    const Page page(job, service.file);
    const std::size_t first = page.nextLine(service.offset);
    const std::string indent = page.indent(first);
    const std::string entry = change.name + ": " + asYamlString(change.value);
    for (std::size_t line = first; line < page.text().size(); line = page.nextLine(line)) {
        if (!isRemarkOrBlank(page.line(line)) && page.indent(line) < indent)
            break;
        if (!page.line(line).starts_with(indent + "environment:"))
            continue;
        const std::size_t below = page.nextLine(line);
        for (const std::string& form : {entry, "- " + asYamlString(change.name + "=" + change.value)})
            rewrites.push_back({page.addLineAfter(line, page.indent(below) + form)});
        return;
    }
    rewrites.push_back({page.addLineAfter(service.offset, fmt::format("{0}environment:\n{0}  {1}", indent, entry))});
}

void addBeforeLaunch(Rewrites& rewrites, const Job& job, const Span& command, const std::string& word) {
    const Page page(job, command.file);
    std::size_t start = page.lineStart(command.offset);
    while (page.previousLine(start).ends_with('\\'))
        start = page.lineStart(start - 1);
    rewrites.push_back({page.insert(start, page.indent(start) + "export " + word + "\n")});
    rewrites.push_back({page.insert(command.offset, word + " ")});
}

Rewrites adding(const Job& job, const Change& change) {
    std::vector<const Setting*> models;
    for (const bool ofFabric : {true, false})
        for (auto s = job.settings.rbegin(); s != job.settings.rend() && models.size() < 4; ++s)
            if (s->reach == Reach::EveryRank && s->operation == Operation::Set && s->nameSpan &&
                isFabricName(s->name) == ofFabric)
                models.push_back(&*s);
    Rewrites rewrites;
    if (job.format == JobFormat::Compose && job.container && change.kind == Change::Kind::Set)
        addToService(rewrites, job, change);
    for (const std::string& spelling : spellingsOf(job, change)) {
        const std::string word = change.name + "=" + spelling;
        for (const Setting* model : models)
            addLike(rewrites, job, *model, change, word);
        addAsOption(rewrites, job, word, change.name + "=" + change.value);
        if (job.container && job.container->runtime == Runtime::Pod && job.container->where)
            addEnvList(rewrites, job, change);
        if (job.launch && job.format != JobFormat::Dockerfile)
            addBeforeLaunch(rewrites, job, job.launch, word);
        const Page page(job, job.file);
        const std::string lead = job.format == JobFormat::Shell        ? "export "
                                 : job.format == JobFormat::Dockerfile ? "ENV "
                                                                       : "";
        if (job.format != JobFormat::Kubernetes && job.format != JobFormat::Compose)
            rewrites.push_back(
                {page.insert(page.text().size(), (page.text().ends_with('\n') ? "" : "\n") + lead + word + "\n")});
    }
    return rewrites;
}

// Passing the setting on in another way would only hide that the command is broken.
Rewrites rejoining(const Page& page, std::size_t offset) {
    std::size_t start = page.lineStart(offset);
    while (page.previousLine(start).ends_with('\\'))
        start = page.lineStart(start - 1);
    const std::string_view above = page.previousLine(start);
    if (trim(above).empty() || hasText(above, "#"))
        return {};
    const auto begin = static_cast<std::size_t>(above.data() - page.text().data());
    return {{page.replace(begin + above.find_last_not_of(" \t\\") + 1, begin + above.size(), " \\")}};
}

Rewrites delivering(const Job& job, const Setting& setting) {
    if (setting.whyNotReached == cutOff)
        return rejoining(Page(job, setting.nameSpan.file), setting.nameSpan.offset);
    const Page page(job, setting.nameSpan.file);
    const std::size_t name = setting.nameSpan.offset;
    Rewrites rewrites;
    if (job.format == JobFormat::NcclConf) {
        const std::string line = setting.name + "=" + std::string(trim(setting.value.value_or("")));
        return {{page.replace(page.lineStart(name), page.lineEnd(name), line)}, {page.replace(0, name, "")}};
    }
    if (setting.reach == Reach::NotExported && page.at(endOf(setting.nameSpan)) != '=' &&
        setting.valueSpan.line == setting.nameSpan.line)
        return {{page.replace(endOf(setting.nameSpan), setting.valueSpan.offset, "=")}};
    if (setting.reach == Reach::NotExported)
        rewrites.push_back({page.insert(name, "export ")});
    if (setting.reach == Reach::NotForwarded) {
        addAsOption(rewrites, job, setting.name, setting.name);
        if (job.launcher == Launcher::Srun && job.launch) {
            const Page script(job, job.launch.file);
            const std::size_t option = script.text().find("--export=", job.launch.offset);
            rewrites.push_back({script.insert(endOf(job.launch), " --export=ALL")});
            if (option != std::string_view::npos && script.text().substr(option).starts_with("--export=NONE"))
                rewrites.push_back({script.replace(option, option + 13, "--export=ALL")});
            else if (option != std::string_view::npos)
                rewrites.push_back({script.insert(option + 9, setting.name + ",")});
        }
    }
    if (!setting.value || setting.operation == Operation::Append)
        return rewrites;
    const Change again{setting.operation == Operation::Prepend ? Change::Kind::Prepend : Change::Kind::Set,
                       setting.name, *setting.value};
    const Rewrites removals = setting.reach == Reach::AfterLaunch ? removing(job, setting) : Rewrites{};
    for (Rewrite& rewrite : adding(job, again)) {
        if (!removals.empty())
            rewrite.insert(rewrite.end(), removals.front().begin(), removals.front().end());
        rewrites.push_back(std::move(rewrite));
    }
    return rewrites;
}

// An entry of `env` takes `valueFrom` in place of `value`, spelt as YAML or as JSON.
Rewrites takingPodIp(const Job& job, const Change& change, const Setting* setting) {
    constexpr const char* asYaml = "valueFrom: {fieldRef: {fieldPath: status.podIP}}";
    constexpr const char* asJson = R"("valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}})";
    if (setting && job.texts.contains(setting->valueSpan.file)) {
        const Page page(job, setting->valueSpan.file);
        const std::string_view lead = page.before(setting->valueSpan.offset);
        const bool isJson = trim(lead).ends_with(R"("value":)");
        if (!isJson && !trim(lead).ends_with("value:"))
            return {};
        const std::size_t key = setting->valueSpan.offset - lead.size() + lead.rfind("value") - (isJson ? 1 : 0);
        return {{page.replace(key, endOf(setting->valueSpan), isJson ? asJson : asYaml)}};
    }
    Rewrites rewrites = setting ? Rewrites() : adding(job, {Change::Kind::Set, change.name, "IP"});
    for (Rewrite& rewrite : rewrites)
        for (Edit& edit : rewrite)
            edit.replacement =
                replaceAll(replaceAll(edit.replacement, R"(value: "IP")", asYaml), R"("value": "IP")", asJson);
    return rewrites;
}

} // namespace

std::vector<Rewrite> rewritesFor(const Job& job, const Change& change, const Setting* setting) {
    using enum Change::Kind;
    if (change.kind == PodIp)
        return takingPodIp(job, change, setting);
    if (change.kind == Option)
        return replacingOption(job, change);
    if (!setting)
        return change.kind == Set || change.kind == Prepend ? adding(job, change) : Rewrites{};
    if (!job.texts.contains(setting->nameSpan.file))
        return {};
    if (change.kind == Remove)
        return removing(job, *setting);
    if (change.kind == Rename)
        return renaming(job, change, *setting);
    if (change.kind == Deliver || setting->reach != Reach::EveryRank)
        return delivering(job, *setting);
    if (setting->operation == Operation::Unset)
        return removing(job, *setting);
    return job.texts.contains(setting->valueSpan.file) ? replacingValue(job, change, *setting) : Rewrites{};
}

} // namespace weft::jobfile
