#include "base/Shell.h"
#include "jobfile/NcclConf.h"
#include "jobfile/Pod.h"
#include "jobfile/Programs.h"

namespace weft::jobfile {
namespace {

// The first $NAME or ${NAME} of a value that is not a script.
std::string shellReferenceIn(std::string_view text) {
    if (text.find_first_of(" \n") != std::string_view::npos)
        return {};
    for (std::size_t at = 0; (at = text.find('$', at)) != std::string_view::npos; at += 2) {
        const std::string_view rest = text.substr(at + 1);
        const std::size_t length = rest.starts_with('{') ? rest.find('}') + 1 : nameLength(rest);
        if (length > 0)
            return std::string(text.substr(at, length + 1));
    }
    return {};
}

// `undefined` are the names in $(NAME) that are sure to stay as written.
void noteSyntaxIssues(Interpreter& shell, std::vector<SyntaxIssue>& syntaxIssues, const std::string& name, Yaml value,
                      const Names& undefined) {
    const std::string reference = undefined.empty() ? shellReferenceIn(value.text()) : "$(" + undefined.front() + ")";
    if (value.isNumberOrBoolean())
        syntaxIssues.push_back(
            {SyntaxIssue::Kind::ValueNotString, name, value.text(), shell.sources().span(value.place())});
    else if (!reference.empty())
        syntaxIssues.push_back(
            {SyntaxIssue::Kind::UnexpandedName, name, reference, shell.sources().span(value.place())});
}

Assignment referencedValue(Ledger& ledger, Assignment assignment, Yaml source, const Objects& objects) {
    const Yaml reference = source["configMapKeyRef"];
    const Yaml data = objects.find("ConfigMap", reference["name"].text())["data"];
    const Yaml value = data[reference["key"].text()];
    for (const Yaml key : {reference["key"], source["secretKeyRef"]["key"], data.keyOf(reference["key"].text())})
        ledger.note(key.place(), Account::Settled, "it is the key of a value that an `env` entry takes");
    const bool isNodeName = source["fieldRef"]["fieldPath"].text() == "spec.nodeName";
    assignment.value = value ? value.traced() : Traced::hole(assignment.namePlace, isNodeName ? nodeName : anything);
    assignment.valuePlace = value.place();
    return assignment;
}

void noteUnfollowedCommand(Interpreter& shell, Yaml container) {
    shell.launches().noteWriting(joined(containerCommand(shell, container)));
}

// Text with Kubernetes' own $(VAR) and $$ expanded. A name that is not defined stays, and is added to `undefined`.
Traced withReferencesExpanded(Interpreter& shell, const Traced& text, Names& undefined) {
    const std::string& chars = text.chars();
    Traced result;
    shell.spend(text.size());
    std::size_t at = 0;
    for (std::size_t dollar = 0; (dollar = chars.find('$', at)) != std::string::npos;) {
        result.append(text, at, dollar - at);
        const std::size_t close = chars[dollar + 1] == '(' ? chars.find(')', dollar) : dollar;
        if (chars[dollar + 1] == '$') {
            result.push('$', text.extent(dollar, dollar + 2));
            at = dollar + 2;
            continue;
        }
        at = close == std::string::npos ? chars.size() : close + 1;
        const std::string name =
            close > dollar && close != std::string::npos ? chars.substr(dollar + 2, close - dollar - 2) : "";
        shell.launches().noteRead(name, false);
        if (shell.state().find(name) || hasText(name, "_SERVICE_")) {
            result.append(shell.valueOf(name, text.extent(dollar, at)).value_or(Traced()));
            continue;
        }
        if (isVariableName(name))
            undefined.push_back(name);
        result.append(text, dollar, at - dollar);
    }
    return result.append(text, at);
}

void assignEnvList(Interpreter& shell, Yaml list, const Objects& objects, bool mayHaveMore,
                   std::vector<SyntaxIssue>& syntaxIssues) {
    for (const Yaml entry : list.items()) {
        const Yaml value = entry["value"];
        Assignment assignment{
            .name = entry["name"].text(), .namePlace = entry["name"].traced().extent(), .valuePlace = value.place()};
        if (assignment.name.empty())
            continue;
        if (entry["valueFrom"]) {
            shell.assign(referencedValue(shell.ledger(), std::move(assignment), entry["valueFrom"], objects), true);
            continue;
        }
        Names undefined;
        assignment.value = withReferencesExpanded(shell, value.traced(), undefined);
        // $(command) in a script is for the shell.
        const bool isScript = value.text().find_first_of(";|\n") != std::string::npos;
        noteSyntaxIssues(shell, syntaxIssues, assignment.name, value, mayHaveMore || isScript ? Names{} : undefined);
        if (!undefined.empty() && mayHaveMore)
            assignment.value = Traced::hole(value.place());
        shell.assign(std::move(assignment), true);
    }
}

Fields wordsOf(Interpreter& shell, Yaml list) {
    Fields words;
    Names undefined;
    for (const Yaml word : list.items())
        words.push_back({withReferencesExpanded(shell, word.traced(), undefined)});
    return words;
}

void giveAll(Interpreter& shell, Yaml variables) {
    const std::optional<int> nodes = shell.state().placement.nodeCount;
    for (const auto& [name, value] : variables.entries()) {
        const bool countsNodes = value.text() == "nodes";
        const bool isUnknown = value.text() == "unknown" || (countsNodes && !nodes);
        shell.give(name.text(), isUnknown     ? Traced::hole()
                                : countsNodes ? Traced(std::to_string(*nodes))
                                              : value.traced());
    }
}

// Ray, for one, fills in ${NAME} from the worker's own environment.
void assignMapping(Interpreter& shell, Yaml variables) {
    for (const auto& [name, value] : variables.entries()) {
        if (!isVariableName(name.text()))
            continue;
        shell.spend(value.text().size() + 1);
        shell.assign({.name = name.text(),
                      .value = hasText(value.text(), "$") ? Traced::hole(value.place()) : value.traced(),
                      .namePlace = name.traced().extent(),
                      .valuePlace = value.place()},
                     true);
    }
}

} // namespace

void assignConfigMap(Interpreter& shell, Yaml configMap, const std::string& prefix,
                     std::vector<SyntaxIssue>& syntaxIssues) {
    for (const auto& [key, value] : configMap["data"].entries()) {
        const std::string name = prefix + key.text();
        if (!isVariableName(name))
            continue;
        shell.spend(value.text().size() + 1);
        shell.assign(
            {.name = name, .value = value.traced(), .namePlace = key.traced().extent(), .valuePlace = value.place()},
            true);
        noteSyntaxIssues(shell, syntaxIssues, name, value, {});
    }
}

std::vector<Setting> ncclConfIn(Yaml scalar, const Sources& sources) {
    const Traced text = scalar.traced();
    std::vector<Setting> settings = readNcclConf(text.chars(), "");
    for (Setting& setting : settings) {
        const Place equals = text.placeAt(setting.valueSpan.offset - 1);
        const Place value = text.extent(setting.valueSpan.offset, setting.valueSpan.offset + setting.valueSpan.length);
        setting.nameSpan =
            sources.span(text.extent(setting.nameSpan.offset, setting.nameSpan.offset + setting.nameSpan.length));
        setting.valueSpan = sources.span(value ? value : Place{equals.file, equals.end, equals.end});
    }
    return settings;
}

std::map<std::string, Yaml> Pod::mountedFiles() const {
    std::map<std::string, Yaml> files;
    std::map<std::string, Yaml> volumes;
    for (const Yaml volume : m_spec["volumes"].items())
        volumes[volume["name"].text()] = volume["configMap"];
    for (const Yaml mount : m_container["volumeMounts"].items()) {
        const Yaml volume = volumes[mount["name"].text()];
        const Yaml data = m_objects->find("ConfigMap", volume["name"].text())["data"];
        const auto add = [&](const std::string& path, Yaml text) {
            if (text && (!mount["subPath"] || mount["subPath"].text() == path) && files.size() < mostFilesFollowed)
                files[mount["mountPath"].text() + (mount["subPath"] ? "" : "/" + path)] = text;
        };
        for (const Yaml item : volume["items"].items())
            add(item["path"].text(), data[item["key"].text()]);
        if (!volume["items"])
            for (const auto& [key, text] : data.entries())
                add(key.text(), text);
    }
    return files;
}

void Pod::prepare(Interpreter& shell, bool mayHaveMore, std::vector<SyntaxIssue>& syntaxIssues) const {
    giveAll(shell, m_role.gives);
    mayHaveMore = mayHaveMore || m_role.givesMore;
    for (const Yaml source : m_container["envFrom"].items()) {
        const Yaml name = source["configMapRef"] ? source["configMapRef"]["name"] : source["secretRef"]["name"];
        const Yaml configMap = source["configMapRef"] ? m_objects->find("ConfigMap", name.text()) : Yaml();
        assignConfigMap(shell, configMap, source["prefix"].text(), syntaxIssues);
        mayHaveMore = mayHaveMore || !configMap;
        if (!configMap && source["configMapRef"])
            shell.noteUnread({Traced("ConfigMap " + name.text()), name.place()});
    }
    assignEnvList(shell, m_container["env"], *m_objects, mayHaveMore, syntaxIssues);
    giveAll(shell, m_role.givesLast);
    for (const Yaml variables : m_role.variables.items())
        assignMapping(shell, variables);
    noteUnfollowedCommand(shell, m_container["lifecycle"]["postStart"]["exec"]);
    for (const Yaml container : m_spec["initContainers"].items())
        noteUnfollowedCommand(shell, container);
    shell.state().folder = m_container["workingDir"] ? m_container["workingDir"].traced() : Traced::hole();
    for (const auto& [path, text] : mountedFiles()) {
        shell.spend(text.text().size());
        shell.writeText(Traced(path), text.traced());
    }
}

void Pod::start(Interpreter& shell) const {
    const Yaml image = m_container["image"];
    startInImage(shell, {image.traced(), image.place()}, wordsOf(shell, m_container["command"]),
                 wordsOf(shell, m_container["args"]));
}

Fields containerCommand(Interpreter& shell, Yaml container) {
    Fields words = wordsOf(shell, container["command"]);
    std::ranges::move(wordsOf(shell, container["args"]), std::back_inserter(words));
    return words;
}

std::vector<Setting> Pod::configuration(const Sources& sources) const {
    std::string ownFile;
    for (const Yaml entry : m_container["env"].items())
        if (entry["name"].text() == "NCCL_CONF_FILE")
            ownFile = entry["value"].text();
    std::vector<Setting> settings;
    const auto files = mountedFiles();
    // The user's file beats the system's, so it comes later.
    for (const std::string& path : Names{"/etc/nccl.conf", ownFile.empty() ? "/root/.nccl.conf" : ownFile})
        if (files.contains(path))
            std::ranges::move(ncclConfIn(files.at(path), sources), std::back_inserter(settings));
    return settings;
}

} // namespace weft::jobfile
