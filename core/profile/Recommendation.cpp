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
        const Recognition& rules = profile.recipe->recognition;
        Recommendation result{profile, Fit::Yes};
        for (const Sign& need : rules.needs) {
            const auto met = meets(need);
            const Fit left = met ? (*met ? Fit::Yes : Fit::No) : fitNamed(need.unseen);
            if (left == Fit::No)
                return {profile, Fit::No, {evidence(need) + (need.otherwise.empty() ? "" : "; " + need.otherwise)}};
            if (met || left != Fit::Yes)
                result.reasons.push_back(evidence(need));
            result.fits = std::max(result.fits, left);
        }
        if (!rules.proof.empty() || !rules.hints.empty())
            result.fits = std::max(result.fits, weighSigns(rules, result.reasons));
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

    Fit weighSigns(const Recognition& rules, Names& reasons) {
        const auto cite = [&](const Sign& sign) {
            if (const std::string text = evidence(sign); !contains(reasons, text))
                reasons.push_back(text);
        };
        const auto anyMet = [&](const std::vector<Sign>& signs) {
            const auto met = std::ranges::find_if(signs, [this](const Sign& sign) { return meets(sign) == true; });
            if (met != signs.end())
                cite(*met);
            return met != signs.end();
        };
        const bool proven = anyMet(rules.proof);
        const bool hinted = anyMet(rules.hints);
        if (proven)
            return Fit::Yes;
        if (!hinted)
            reasons.clear();
        cite(rules.proof.empty() ? rules.hints.front() : rules.proof.front());
        return hinted ? Fit::Maybe : Fit::No;
    }

    const Fact& fact(const std::string& name) {
        const auto known = m_facts.find(name);
        return known != m_facts.end() ? known->second : m_facts[name] = commonFact(name, m_nodes);
    }

    std::optional<bool> meets(const Sign& sign) {
        const Fact& seen = fact(sign.fact);
        if (seen.seenOn == 0)
            return std::nullopt;
        return !seen.values.empty() &&
               std::ranges::all_of(seen.values, [&](const auto& value) { return meetsPattern(value, sign.pattern); });
    }

    std::string evidence(const Sign& sign) {
        return evidenceText(sign, fact(sign.fact), m_nodes.size(), meets(sign) == true);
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
    // A site's own profile comes before the built-in one that it extends.
    std::ranges::stable_sort(ranked, {}, [](const Recommendation& one) {
        return std::tuple(one.fits, -one.profile.recipe->priority, one.profile.file.empty());
    });
    return ranked;
}

const Recommendation* convincingBest(const std::vector<Recommendation>& ranked, const Fabric& fabric) {
    // Without the devices, every generic profile is as likely as any other.
    const bool sawDevices =
        std::ranges::any_of(fabric.nodes, [](const NodeNics& node) { return node.node->hcas || !node.nics.empty(); });
    const Fit fits = ranked.front().fits;
    return fits == Fit::No || (fits == Fit::Maybe && !sawDevices) ? nullptr : &ranked.front();
}

std::string_view nameOf(Fit fit) { return fit == Fit::Yes ? "yes" : fit == Fit::Maybe ? "maybe" : "no"; }

} // namespace weft
