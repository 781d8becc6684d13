#include "report/OfferReport.h"

#include "base/Json.h"
#include "collect/Probe.h"
#include "store/SavedCluster.h"

#include <fmt/format.h>

#include <set>

namespace weft {
namespace {

Names freeNamesFor(const std::vector<Offer>& offers) {
    Names names;
    std::set<std::string> given;
    for (const Offer& offer : offers) {
        const std::string stem = SavedCluster::freeName(offer.stem);
        std::string name = stem;
        for (int number = 2; SavedCluster::existing(name) || !given.insert(name).second; ++number)
            name = fmt::format("{}-{}", stem, number);
        names.push_back(name);
    }
    return names;
}

std::string commandOfOffer(const Offer& offer, const std::string& name) {
    return probeCommandLine(offer.access) + " -o @" + name;
}

} // namespace

std::string offersText(const std::vector<Offer>& offers) {
    const Names names = freeNamesFor(offers);
    std::string text;
    for (std::size_t i = 0; i < offers.size(); ++i)
        text += fmt::format("{}: {}\n  {}\n", offers[i].title, offers[i].detail,
                            printable(commandOfOffer(offers[i], names[i])));
    return text;
}

Json offersJson(const Discovered& found) {
    const Names names = freeNamesFor(found.offers);
    Json list = Json::array();
    for (const Offer& offer : found.offers) {
        const std::string& name = names[list.size()];
        Json& entry = list.emplace_back(Json{{"source", nameOf(offer.source)},
                                             {"title", offer.title},
                                             {"detail", offer.detail},
                                             {"via", nameOf(offer.access.via)},
                                             {"hosts", offer.access.hosts},
                                             {"command", commandOfOffer(offer, name)}});
        for (const auto& [key, value] :
             {std::pair("partition", offer.access.slurm.partition), std::pair("context", offer.access.kube.context),
              std::pair("namespace", offer.access.kube.inNamespace)})
            if (!value.empty())
                entry[key] = value;
    }
    return {{"found", list}, {"troubles", found.troubles}};
}

} // namespace weft
