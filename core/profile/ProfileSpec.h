#pragma once

#include "catalog/Condition.h"
#include "model/Job.h"
#include "profile/Question.h"

#include <span>

// A profile's file, merged with those that it extends. docs/profiles.md explains each part.
namespace weft {

enum class FabricKind : std::uint8_t { InfiniBand, Roce, Slingshot, Efa, Tcp, SingleNode };

inline bool usesRdma(FabricKind fabric) { return fabric != FabricKind::Tcp && fabric != FabricKind::SingleNode; }

struct Criterion {
    std::string fact;
    std::string pattern;
    std::string unseen; // the fit that is left when the fact was not seen: "yes", "maybe" or "no"
    std::string otherwise;
};

struct Recognition {
    std::vector<Criterion> needs;
    std::vector<Criterion> proof;
    std::vector<Criterion> hints;
    std::string caveat;
};

struct Prefilled {
    std::string answer;
    std::string reason;
    Condition when;
};

struct QuestionRule {
    Question question;
    Condition when;
    std::optional<Condition> required;
    std::vector<Prefilled> defaults; // the first that applies
    std::int64_t least = 0;
    std::int64_t most = INT64_MAX;
    std::string allow; // a regular expression for the answer, or for each of its words
    std::string expects;
    std::string open; // what happens while it has no answer
};

struct SettingRule {
    Operation operation = Operation::Set;
    std::string name;
    std::string value; // with {question} for an answer; left out while one of those is empty
    Condition when;
    std::string reason;
    std::string source;
    bool early = false; // the container runtime reads it, so it is also set outside
};

struct UsualRule {
    std::string recipe;
    std::string why;
    Condition when;
};

struct ConditionalText {
    std::string text;
    Condition when;
};

struct PluginRule {
    std::string name;
    Names files; // any one of them, on the library path
    std::string versionFile;
    std::string oldest;
    Condition when;
};

struct ProfileSpec {
    std::string title;
    std::string summary;
    std::optional<FabricKind> fabric;
    std::string cloud; // where its nodes are taken to be when they do not show it
    int priority = 50; // among profiles that fit equally well
    Names without;     // targets
    std::map<std::string, std::string> sources;
    Recognition recognition;
    std::vector<QuestionRule> questions;
    std::vector<SettingRule> settings;
    std::vector<SettingRule> extras; // the optional groups, which come last and win
    std::vector<UsualRule> usual;
    std::vector<ConditionalText> mounts;
    std::vector<ConditionalText> srunOptions;
    std::vector<PluginRule> plugins; // the last that applies

    const QuestionRule* question(std::string_view id) const;
};

// As a profile's file spells them, in the enum's order.
std::span<const std::string_view> spellings(FabricKind);
std::span<const std::string_view> targetIds();

} // namespace weft
