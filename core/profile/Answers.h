#pragma once

#include "profile/NodeMemo.h"
#include "profile/NodeValues.h"
#include "profile/Plan.h"

namespace weft {

class CommandLine;

// The nodes that the plan's `nodelist` picks, or all of them.
struct Shortlist {
    NodeList nodes;
    std::vector<const UnreachableNode*> unreachable;
    Names unseen; // listed, and not in the snapshot
};

// A value for each group of nodes. The last branch names none, and serves all the others.
struct Branch {
    Names nodes;
    std::string value;
};
using PerNode = std::vector<Branch>;

struct PlanContext {
    Scheduler scheduler = Scheduler::None;
    const Cluster* cluster = nullptr;
    const Fabric* fabric = nullptr;
    std::map<std::string, std::string> faults; // by node name: reasons to stay off it that the rules found
    std::shared_ptr<NodeMemo> memo = std::make_shared<NodeMemo>(); // of `fabric`
};

// Answers a profile's questions from the plan, the nodes and the profile, in that order.
// Each answer is worked out when it is first needed, so questions may refer to each other in any order.
class Answers {
public:
    Answers(const ProfileSpec& spec, const Plan& plan, const PlanContext& context);

    // Empty for a question that does not apply. Also takes `target`, `scheduler`, `fabric`, `split` and `seen.FACT`.
    std::string answer(const std::string& id);
    Names words(const std::string& id);
    bool isGiven(const std::string& id);
    bool holds(const Condition& condition);
    std::string fill(std::string_view text);
    PerNode fillPerNode(std::string_view text);
    // The first of the profile's own answers that applies.
    Prefilled profileAnswer(const std::string& id);
    std::vector<Question> questions();

    // As commandsOfRoles().
    const std::vector<CommandLine>& commands();
    Version nccl();
    Attachment attachment();
    const Shortlist& shortlist() const { return m_shortlist; }
    const std::vector<NodeValues>& nodeValues();
    // Those without a fault. When none is, all of them, so that a forced export has values.
    const std::vector<const NodeValues*>& includedNodes();
    const ProfileSpec& spec() const { return m_spec; }
    const Cluster* cluster() const { return m_context.cluster; }
    // Only with a cluster.
    const Fabric& fabric() const { return *m_context.fabric; }
    // For what takes a look at every node. `make` may depend on the shortlist's nodes and on `keys` alone.
    template <class Make, class... Keys> auto ofNodes(const Make& make, const Keys&... keys) const {
        return m_context.memo->recall(std::tuple(m_shortlist.nodes, keys...), make);
    }

private:
    const Question* question(const std::string& id);
    const std::string* givenAnswer(const QuestionRule& rule) const;
    std::string valueWithoutNodes(const std::string& name);
    Preference preference(const std::string& id);
    Demands demands();
    void pickShortlist();

    const ProfileSpec& m_spec;
    const Plan& m_plan;
    const PlanContext& m_context;
    Shortlist m_shortlist;
    std::map<std::string, std::string> m_answeredBySet;
    std::map<std::string, std::optional<Question>> m_questions;
    std::map<std::string, std::string> m_facts;
    std::shared_ptr<const std::vector<NodeValues>> m_nodeValues;
    std::vector<const NodeValues*> m_included;
    std::shared_ptr<const std::vector<CommandLine>> m_commands;
};

// What the nodes say that the answer should be, or else the profile.
Prefilled prefill(const std::string& id, Answers& answers);
// Puts `question.answer` in its plain form, or says in `question.problem` why it cannot be used.
void vetAnswer(Question& question, const QuestionRule& rule);

} // namespace weft
