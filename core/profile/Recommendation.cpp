#include "profile/Recommendation.h"

#include "profile/Evidence.h"

namespace weft {
namespace {

class Recogniser {
public:
    explicit Recogniser(const Fabric& fabric) {
        for (const NodeNics& node : fabric.nodes)
            m_nodes.push_back(&node);
    }

    Recommendation assess(const Profile& profile) {
        const Recognition& rules = profile.spec->recognition;
        Recommendation result{profile, Fit::Yes};
        for (const Criterion& need : rules.needs) {
            const auto met = meets(need);
            const Fit left = met ? (*met ? Fit::Yes : Fit::No) : fitNamed(need.unseen);
            if (left == Fit::No)
                return {profile, Fit::No, {evidence(need) + (need.otherwise.empty() ? "" : "; " + need.otherwise)}};
            if (met || left != Fit::Yes)
                result.reasons.push_back(evidence(need));
            result.fits = std::max(result.fits, left);
        }
        if (!rules.proof.empty() || !rules.hints.empty())
            result.fits = std::max(result.fits, weighCriteria(rules, result));
        if (result.fits != Fit::No && !rules.caveat.empty())
            result.reasons.push_back(rules.caveat);
        if (result.reasons.empty())
            return {profile, Fit::Maybe, {"the profile does not say how it is recognised"}};
        return result;
    }

private:
    static Fit fitNamed(std::string_view name) {
        return name == "yes" ? Fit::Yes : name == "no" ? Fit::No : Fit::Maybe;
    }

    Fit weighCriteria(const Recognition& rules, Recommendation& result) {
        Names& reasons = result.reasons;
        const auto cite = [&](const Criterion& criterion) {
            if (const std::string text = evidence(criterion); !contains(reasons, text))
                reasons.push_back(text);
        };
        const auto anyMet = [&](const std::vector<Criterion>& criteria) {
            const auto met =
                std::ranges::find_if(criteria, [this](const Criterion& criterion) { return meets(criterion) == true; });
            if (met != criteria.end())
                cite(*met);
            return met != criteria.end();
        };
        const bool proven = anyMet(rules.proof);
        const bool hinted = anyMet(rules.hints);
        result.isHinted = proven || hinted;
        if (proven)
            return Fit::Yes;
        const auto unseen =
            std::ranges::find_if(rules.proof, [this](const Criterion& proof) { return !meets(proof).has_value(); });
        if (!hinted && unseen != rules.proof.end()) {
            cite(*unseen);
            return Fit::Maybe;
        }
        if (!hinted)
            reasons.clear();
        cite(rules.proof.empty() ? rules.hints.front() : rules.proof.front());
        return hinted ? Fit::Maybe : Fit::No;
    }

    const Fact& fact(const std::string& name) {
        const auto known = m_facts.find(name);
        return known != m_facts.end() ? known->second : m_facts[name] = commonFact(name, m_nodes);
    }

    std::optional<bool> meets(const Criterion& criterion) {
        const Fact& seen = fact(criterion.fact);
        if (seen.seenOn == 0)
            return std::nullopt;
        return !seen.values.empty() && std::ranges::all_of(seen.values, [&](const auto& value) {
            return meetsPattern(value, criterion.pattern);
        });
    }

    std::string evidence(const Criterion& criterion) {
        return evidenceText(criterion, fact(criterion.fact), m_nodes.size(), meets(criterion) == true);
    }

    NodeList m_nodes;
    std::map<std::string, Fact> m_facts;
};

} // namespace

std::vector<Recommendation> rankProfiles(const std::vector<Profile>& profiles, const Fabric& fabric) {
    Recogniser recogniser(fabric);
    std::vector<Recommendation> ranked;
    for (const Profile& profile : profiles)
        ranked.push_back(recogniser.assess(profile));
    // A site's own profile comes before the built-in one that it extends. Of those that merely cannot be ruled out,
    // the general ones come first.
    std::ranges::stable_sort(ranked, {}, [](const Recommendation& one) {
        const ProfileSpec& spec = *one.profile.spec;
        const bool isBlind = one.fits == Fit::Maybe && !one.isHinted;
        return std::tuple(one.fits, isBlind, isBlind && !usesRdma(*spec.fabric),
                          isBlind ? spec.priority : -spec.priority, one.profile.file.empty());
    });
    return ranked;
}

std::optional<std::string> doubtAboutProfile(const std::vector<Recommendation>& ranked, const Fabric& fabric) {
    if (ranked.front().fits == Fit::Yes)
        return std::nullopt;
    if (fabric.nodes.empty())
        return "the snapshot holds no node that answered; `weft probe` reads them";
    const auto anyNic = [&fabric](auto test) {
        return std::ranges::any_of(fabric.nodes,
                                   [&](const NodeNics& node) { return std::ranges::any_of(node.nics, test); });
    };
    if (anyNic([](const Nic& nic) { return nic.isGuess && nic.role != Role::Compute; }))
        return "the nodes have two equal fabrics; `nvidia-smi topo -m` on a node shows which is beside the GPUs";
    if (anyNic([](const Nic& nic) { return nic.role == Role::Compute && nic.technology == Technology::Unknown; }))
        return "the rails may be InfiniBand or RoCE; `ibv_devinfo` on a node shows their link layer";
    if (ranked.front().fits == Fit::No)
        return "no profile fits these nodes; `ibv_devinfo` on a node shows what it has";
    return "the nodes' network cards were not seen, or not all; `ibv_devinfo` and `lspci -nn` on a node show the "
           "fabric";
}

std::string_view nameOf(Fit fit) { return fit == Fit::Yes ? "yes" : fit == Fit::Maybe ? "maybe" : "no"; }

} // namespace weft
