#include "catalog/Servers.h"

#include "base/Words.h"
#include "base/YamlFile.h"

namespace weft {

Server readServer(const YamlFile& yaml, const YAML::Node& node) {
    yaml.allowKeys(node, {"join",
                          "joins-by-hand",
                          "spread",
                          "follow",
                          "first-only",
                          "each-serves",
                          "asks-for-ray",
                          "cannot-join",
                          "copies",
                          "copies-share-gpus",
                          "behind-frontend",
                          "listen",
                          "health",
                          "address",
                          "nixl-address",
                          "prefill",
                          "decode",
                          "transfer",
                          "libfabric",
                          "libfabric-variables",
                          "router",
                          "tls"});
    const auto text = [&](const char* key) { return node[key] ? yaml.text(node[key]) : ""; };
    const auto words = [&](const char* key) {
        auto read = readWords(text(key));
        if (!read)
            yaml.reject(node[key], "a quotation mark is left open");
        return std::move(*read);
    };
    Server server{.join = words("join"),
                  .joinsByHand = text("joins-by-hand"),
                  .spread = words("spread"),
                  .follow = words("follow"),
                  .firstOnly = text("first-only"),
                  .eachServes = text("each-serves"),
                  .asksForRay = words("asks-for-ray"),
                  .cannotJoin = words("cannot-join"),
                  .copies = text("copies"),
                  .copiesShareGpus = text("copies-share-gpus"),
                  .behindFrontend = words("behind-frontend"),
                  .listen = words("listen"),
                  .health = text("health"),
                  .tls = text("tls"),
                  .address = yaml.require(node, "address"),
                  .nixlAddress = text("nixl-address"),
                  .prefill = words("prefill"),
                  .decode = words("decode"),
                  .transfer = words("transfer"),
                  .libfabric = words("libfabric"),
                  .router = text("router")};
    for (const auto& [name, value] : yaml.entries(node["libfabric-variables"]))
        server.libfabricVariables[name] = yaml.text(value);
    return server;
}

} // namespace weft
