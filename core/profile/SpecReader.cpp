#include "profile/SpecReader.h"

#include "base/Files.h"
#include "base/Shell.h"
#include "base/YamlFile.h"
#include "catalog/Recognise.h"
#include "profile/Facts.h"
#include "profile/UcxValues.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <filesystem>
#include <utility>

namespace weft {
namespace {

constexpr std::string_view stepWords[] = {"fabric", "job", "placement", "tuning"};
constexpr std::string_view kindWords[] = {"choice", "flag", "number", "text", "words"};
constexpr std::string_view fitWords[] = {"yes", "maybe", "no"};
constexpr std::size_t longestExtendsChain = 16;

// An entry replaces all inherited ones for its variable, in their place.
void mergeSettings(std::vector<SettingRule>& inherited, const std::vector<SettingRule>& own) {
    const auto key = [](const SettingRule& rule) { return rule.name.empty() ? rule.value : rule.name; };
    std::vector<SettingRule> merged;
    Names placed;
    const auto place = [&](const std::string& name) {
        if (!contains(placed, name))
            std::ranges::copy_if(own, std::back_inserter(merged), [&](const auto& rule) { return key(rule) == name; });
        placed.push_back(name);
    };
    for (const SettingRule& rule : inherited) {
        if (std::ranges::find(own, key(rule), key) == own.end())
            merged.push_back(rule);
        else
            place(key(rule));
    }
    for (const SettingRule& rule : own)
        place(key(rule));
    inherited = std::move(merged);
}

// What is shared by the files that make up one recipe.
struct SpecDraft {
    ProfileSpec spec;
    Names chain;
    Names done;
    std::vector<std::pair<std::string, Error>> namesUsed; // checked last, as a later file may add the question
    const Family* pendingMachine = nullptr;               // whose built-in part is not yet applied
};

// A machine meets any profile. So it only adds to what is there, and may name questions that this profile lacks.
enum class Author : std::uint8_t { Profile, Machine };

void applyBuiltInMachine(SpecDraft& draft);
bool isSetByAMachine(const std::string& name);
bool isAskedByAProfile(const std::string& id);

// Lays one file over the recipe so far.
class SpecFile {
public:
    SpecFile(const ProfileSource& source, SpecDraft& draft, Author author = Author::Profile)
        : m_source(source), m_yaml(source.text, source.file), m_draft(draft), m_spec(draft.spec),
          m_isMachine(author == Author::Machine) {}

    void apply() {
        m_yaml.allowKeys(m_yaml.root(),
                         {"title", "summary", "extends", "fabric", "cloud", "priority", "without", "sources",
                          "recognise", "questions", "drop", "settings", "extras", "usual", "plugin", "mounts", "srun"});
        apply(m_yaml.root());
    }

    void applyJobSection() {
        const YAML::Node job = m_yaml.root()["job"];
        m_yaml.allowKeys(job,
                         {"extends", "sources", "questions", "drop", "settings", "usual", "plugin", "mounts", "srun"});
        apply(job);
    }

private:
    void apply(const YAML::Node& root) {
        m_draft.chain.push_back(m_source.file);
        for (const YAML::Node& base : m_yaml.list(root["extends"]))
            extend(base);
        m_draft.chain.pop_back();
        m_draft.done.push_back(m_source.file);
        if (!m_source.builtIn)
            applyBuiltInMachine(m_draft);

        readHead(root);
        if (root["recognise"])
            readRecognition(root["recognise"]);
        for (const YAML::Node& question : m_yaml.list(root["questions"]))
            readQuestion(question);
        for (const YAML::Node& name : m_yaml.list(root["drop"]))
            drop(name);
        if (m_isMachine)
            std::ranges::copy(settings(root["settings"]), std::back_inserter(m_spec.settings));
        else
            mergeSettings(m_spec.settings, settings(root["settings"]));
        std::ranges::copy(settings(root["extras"]), std::back_inserter(m_spec.extras));
        for (const YAML::Node& usual : m_yaml.list(root["usual"])) {
            m_yaml.allowKeys(usual, {"recipe", "why", "when"});
            m_spec.usual.push_back(
                {m_yaml.require(usual, "recipe"), m_yaml.require(usual, "why"), condition(usual["when"])});
        }
        if (root["plugin"])
            readPlugin(root["plugin"]);
        readTexts(root["mounts"], "mount", m_spec.mounts);
        readTexts(root["srun"], "option", m_spec.srunOptions);
    }

    void extend(const YAML::Node& node) {
        std::string name = m_yaml.text(node);
        if (namesFile(name))
            name = std::filesystem::path(m_source.file).parent_path() / name;
        auto base = m_source.builtIn ? builtInSource(name) : findProfileSource(name);
        // A user's profile may extend the built-in one whose id it takes.
        if (base && base->file == m_source.file && !namesFile(name))
            base = builtInSource(name);
        if (!base)
            m_yaml.reject(node, base.error().text());
        if (contains(m_draft.chain, base->file) || m_draft.chain.size() > longestExtendsChain)
            m_yaml.reject(node, fmt::format("{} extends itself", quote(base->file)));
        if (!contains(m_draft.done, base->file))
            SpecFile(*base, m_draft, m_isMachine ? Author::Machine : Author::Profile).apply();
    }

    void readHead(const YAML::Node& root) {
        m_yaml.read(root, "title", m_spec.title);
        m_yaml.read(root, "summary", m_spec.summary);
        if (root["fabric"])
            m_spec.fabric = static_cast<FabricKind>(m_yaml.oneOf(root["fabric"], spellings(FabricKind{})));
        if (root["cloud"]) {
            const Names clouds = cloudIds();
            m_spec.cloud =
                clouds[m_yaml.oneOf(root["cloud"], std::vector<std::string_view>(clouds.begin(), clouds.end()))];
        }
        if (root["priority"])
            m_spec.priority = static_cast<int>(m_yaml.number(root["priority"]));
        for (const YAML::Node& target : m_yaml.list(root["without"]))
            m_spec.without.emplace_back(targetIds()[m_yaml.oneOf(target, targetIds())]);
        for (const auto& [label, where] : m_yaml.entries(root["sources"]))
            m_spec.sources[label] = m_yaml.text(where);
    }

    void use(const std::string& name, const YAML::Node& where) {
        if (m_isMachine && (m_source.builtIn || isAskedByAProfile(name)))
            return;
        m_draft.namesUsed.emplace_back(name, m_yaml.errorAt(where, "no question or fact is named " + quote(name)));
    }

    Condition condition(const YAML::Node& map) {
        Condition clauses;
        for (const auto& [name, pattern] : m_yaml.entries(map)) {
            use(name, pattern);
            clauses.push_back({name, m_yaml.text(pattern)});
        }
        return clauses;
    }

    std::string withPlaceholders(const YAML::Node& map, const char* key) {
        std::string text = m_yaml.require(map, key);
        for (const std::string& name : placeholders(text))
            use(name, map[key]);
        return text;
    }

    std::vector<Criterion> criteria(const YAML::Node& list) {
        std::vector<Criterion> found;
        for (const YAML::Node& node : m_yaml.list(list)) {
            m_yaml.allowKeys(node, {"fact", "is", "unseen", "otherwise"});
            Criterion& criterion =
                found.emplace_back(Criterion{m_yaml.require(node, "fact"), m_yaml.require(node, "is"), "maybe"});
            if (!isFactName(criterion.fact))
                m_yaml.reject(node["fact"], "no fact is named " + quote(criterion.fact));
            if (node["unseen"])
                criterion.unseen = fitWords[m_yaml.oneOf(node["unseen"], fitWords)];
            m_yaml.read(node, "otherwise", criterion.otherwise);
        }
        return found;
    }

    void readRecognition(const YAML::Node& node) {
        m_yaml.allowKeys(node, {"needs", "proof", "hints", "caveat"});
        m_spec.recognition = {criteria(node["needs"]), criteria(node["proof"]), criteria(node["hints"])};
        m_yaml.read(node, "caveat", m_spec.recognition.caveat);
    }

    QuestionRule& questionToChange(const YAML::Node& node) {
        const std::string id = m_yaml.require(node, "id");
        for (QuestionRule& rule : m_spec.questions)
            if (rule.question.id == id)
                return rule;
        if (!node["text"])
            m_yaml.reject(node, fmt::format("no inherited question is named {}; a new one needs `text`", quote(id)));
        return m_spec.questions.emplace_back(QuestionRule{.question = {.id = id}});
    }

    void readQuestion(const YAML::Node& node) {
        m_yaml.allowKeys(node, {"id", "step", "kind", "text", "help", "choices", "when", "required", "default", "range",
                                "allow", "expects", "open"});
        if (const std::string id = m_yaml.require(node, "id");
            m_isMachine && !node["text"] && !m_spec.question(id) && (m_source.builtIn || isAskedByAProfile(id)))
            return;
        QuestionRule& rule = questionToChange(node);
        Question& question = rule.question;
        if (node["step"])
            question.step = static_cast<Step>(m_yaml.oneOf(node["step"], stepWords));
        if (node["kind"])
            question.kind = static_cast<Question::Kind>(m_yaml.oneOf(node["kind"], kindWords));
        m_yaml.read(node, "text", question.text);
        m_yaml.read(node, "help", question.help);
        m_yaml.read(node, "open", rule.open);
        if (node["choices"])
            question.choices.clear();
        for (const auto& [id, label] : m_yaml.entries(node["choices"]))
            question.choices.push_back({id, m_yaml.text(label)});
        if (question.kind == Question::Kind::Choice && question.choices.empty())
            m_yaml.reject(node, "`choices` is missing");
        if (node["when"])
            rule.when = condition(node["when"]);
        if (const YAML::Node required = node["required"]; required && required.IsMap())
            rule.required = condition(required);
        else if (required)
            rule.required = m_yaml.truth(required) ? std::optional(Condition()) : std::nullopt;
        if (node["default"]) {
            auto own = defaults(node["default"]);
            if (m_isMachine)
                std::ranges::move(rule.defaults, std::back_inserter(own));
            rule.defaults = std::move(own);
        }
        readLimits(node, rule);
    }

    std::vector<Prefilled> defaults(const YAML::Node& list) {
        if (list.IsScalar())
            return {{m_yaml.text(list), "From the profile."}};
        std::vector<Prefilled> found;
        for (const YAML::Node& node : m_yaml.list(list)) {
            m_yaml.allowKeys(node, {"answer", "reason", "when"});
            found.push_back({withPlaceholders(node, "answer"), {}, condition(node["when"])});
            m_yaml.read(node, "reason", found.back().reason);
        }
        return found;
    }

    void readLimits(const YAML::Node& node, QuestionRule& rule) {
        if (node["range"]) {
            const auto ends = m_yaml.list(node["range"]);
            if (ends.size() != 2)
                m_yaml.reject(node["range"], "expected [least, most]");
            rule.least = m_yaml.number(ends[0]);
            rule.most = m_yaml.number(ends[1]);
        }
        m_yaml.read(node, "allow", rule.allow);
        m_yaml.read(node, "expects", rule.expects);
        if (node["allow"] && !m_source.builtIn)
            if (const RE2 expression(rule.allow, RE2::Quiet); !expression.ok())
                m_yaml.reject(node["allow"], "not a regular expression: " + printable(expression.error()));
    }

    void drop(const YAML::Node& node) {
        const auto isIt = [name = m_yaml.text(node)](const SettingRule& rule) { return rule.name == name; };
        if (std::erase_if(m_spec.settings, isIt) + std::erase_if(m_spec.extras, isIt) == 0 && !m_isMachine &&
            !isSetByAMachine(node.Scalar()))
            m_yaml.reject(node, "no inherited setting is named " + quote(node.Scalar()));
    }

    SettingRule operationOf(const YAML::Node& node) {
        constexpr std::pair<const char*, Operation> keys[] = {{"set", Operation::Set},
                                                              {"unset", Operation::Unset},
                                                              {"prepend", Operation::Prepend},
                                                              {"script", Operation::Source}};
        const auto isGiven = [&node](const auto& key) { return node[key.first].IsDefined(); };
        if (std::ranges::count_if(keys, isGiven) != 1)
            m_yaml.reject(node, "a setting needs exactly one of `set`, `unset`, `prepend` and `script`");
        const auto [key, operation] = *std::ranges::find_if(keys, isGiven);
        if (operation == Operation::Source)
            return {operation, {}, withPlaceholders(node, key)};
        const std::string name = m_yaml.text(node[key]);
        if (!isVariableName(name))
            m_yaml.reject(node[key], quote(name) + " is not the name of a variable");
        return {operation, name, operation == Operation::Unset ? "" : withPlaceholders(node, "value")};
    }

    std::vector<SettingRule> settings(const YAML::Node& list) {
        std::vector<SettingRule> found;
        for (const YAML::Node& node : m_yaml.list(list)) {
            m_yaml.allowKeys(node, {"set", "unset", "prepend", "script", "value", "when", "reason", "source", "early"});
            SettingRule& rule = found.emplace_back(operationOf(node));
            rule.when = condition(node["when"]);
            rule.reason = m_yaml.require(node, "reason");
            m_yaml.read(node, "source", rule.source);
            rule.early = node["early"] && m_yaml.truth(node["early"]);
        }
        return found;
    }

    void readPlugin(const YAML::Node& node) {
        m_yaml.allowKeys(node, {"name", "files", "version-file", "oldest", "when"});
        PluginRule plugin{.name = m_yaml.require(node, "name"), .when = condition(node["when"])};
        for (const YAML::Node& file : m_yaml.list(node["files"]))
            for (const std::string& name : placeholders(plugin.files.emplace_back(m_yaml.text(file))))
                use(name, file);
        if (plugin.files.empty())
            m_yaml.reject(node, "`files` is missing");
        m_yaml.read(node, "version-file", plugin.versionFile);
        if (!plugin.versionFile.empty())
            plugin.oldest = m_yaml.require(node, "oldest");
        if (!m_isMachine)
            m_spec.plugins.clear();
        m_spec.plugins.push_back(std::move(plugin));
    }

    void readTexts(const YAML::Node& list, const char* key, std::vector<ConditionalText>& texts) {
        for (const YAML::Node& node : m_yaml.list(list)) {
            m_yaml.allowKeys(node, {key, "when"});
            texts.push_back({withPlaceholders(node, key), condition(node["when"])});
        }
    }

    const ProfileSource& m_source;
    YamlFile m_yaml;
    SpecDraft& m_draft;
    ProfileSpec& m_spec;
    bool m_isMachine;
};

void applyJobSections(const Family& machine, bool builtIn, SpecDraft& draft) {
    for (const JobSection& section : machine.job) {
        if (section.builtIn == builtIn) {
            const ProfileSource source{section.text, section.file, builtIn};
            SpecFile(source, draft, Author::Machine).applyJobSection();
        }
    }
}

void applyBuiltInMachine(SpecDraft& draft) {
    const Family* machine = std::exchange(draft.pendingMachine, nullptr);
    if (!machine)
        return;
    applyJobSections(*machine, true, draft);
    for (QuestionRule& rule : draft.spec.questions)
        if (rule.question.id == "hcas" && !machine->rails.names.empty())
            rule.defaults.push_back({"=" + join(machine->rails.names, ","),
                                     "The usual list for this machine.",
                                     {{"attachment", "!sriov"}}});
}

bool isSetByAMachine(const std::string& name) {
    SpecDraft draft;
    for (const Family& family : families())
        applyJobSections(family, true, draft);
    return std::ranges::count(draft.spec.settings, name, &SettingRule::name) > 0;
}

bool isAskedByAProfile(const std::string& id) {
    static const Names asked = [] {
        Names ids;
        for (const std::string& profile : builtInProfileIds()) {
            const ProfileSpec spec = readSpec(builtInSource(profile).value()).value();
            for (const QuestionRule& rule : spec.questions)
                ids.push_back(rule.question.id);
        }
        return ids;
    }();
    return contains(asked, id);
}

const SpecDraft& commonDraft() {
    static const SpecDraft common = [] {
        SpecDraft draft;
        const ProfileSource source = builtInSource("parts/common").value();
        SpecFile(source, draft).apply();
        return draft;
    }();
    return common;
}

bool isKnownName(const ProfileSpec& spec, std::string_view name) {
    constexpr std::string_view seen = "seen.";
    if (name.starts_with(seen))
        return isFactName(name.substr(seen.size()));
    return spec.question(name) || contains(Names{"target", "scheduler", "fabric", "split", "netdev", "ports"}, name) ||
           contains(ucxPlaceholders, name);
}

void checkNamesUsed(const SpecDraft& draft) {
    for (const auto& [name, error] : draft.namesUsed)
        if (!isKnownName(draft.spec, name))
            throw YamlFile::Mistake(error);
}

} // namespace

Result<ProfileSpec> readSpec(const ProfileSource& source, const Family* machine) {
    return reportingMistakes([&] {
        SpecDraft draft = commonDraft();
        draft.pendingMachine = machine;
        SpecFile(source, draft).apply();
        applyBuiltInMachine(draft);
        if (machine)
            applyJobSections(*machine, false, draft);
        checkNamesUsed(draft);
        if (!draft.spec.fabric)
            throw YamlFile::Mistake({"`fabric` is missing; give it, or `extends` another profile", source.file, 1});
        return std::move(draft.spec);
    });
}

Result<ProfileSpec> readMachineNeeds(const Family& machine) {
    return reportingMistakes([&machine] {
        SpecDraft draft;
        applyJobSections(machine, true, draft);
        applyJobSections(machine, false, draft);
        checkNamesUsed(draft);
        return std::move(draft.spec);
    });
}

} // namespace weft
