#include "remote/ConfigCache.h"
#include "support/Catch.h"
#include "support/Fixtures.h"

#include <random>

namespace weft::remote {
namespace {

std::string randomConfig(std::mt19937& random, const std::string& include) {
    const Names lines = {"Host gpu*",
                         "Host * !gpu2",
                         "host=gpu1 cpu?",
                         "Host GPU1",
                         "Host gpu[12]",
                         "HostName %h.lab",
                         "HostName Other",
                         "hostname = 10.0.0.1",
                         "Port 2200",
                         "  port\t22",
                         "User alice",
                         "User bob",
                         "IdentityFile ~/a",
                         "ProxyJump gate",
                         "HostKeyAlias one",
                         "# Port 9",
                         "Port 7 # remark",
                         "Match host other",
                         "ControlPath /tmp/%h",
                         include,
                         include};
    std::string text;
    for (int count = 0; count < 7; ++count)
        text += lines[random() % lines.size()] + "\n";
    return text;
}

} // namespace

TEST_CASE("sharing ssh's reading between hosts gives what ssh gives for each") {
    const test::TemporaryFolder folder;
    std::mt19937 random(5);
    Deadline deadline(std::chrono::minutes(10), {});
    for (int round = 0; round < 60; ++round) {
        const std::string inner = randomConfig(random, "");
        const std::string outer = randomConfig(random, "Include " + folder.write("inner", inner) + "*");
        const SshOptions options{.configFile = folder.write("outer", outer)};
        ConfigCache cache(options.configFile);
        for (const char* host : {"gpu1", "gpu2", "gpu3", "cpu1"}) {
            const SshConfig shared = test::must(cache.resolve(SshTarget::of(host, options), deadline));
            const SshConfig own = test::must(SshConfig::resolve(SshTarget::of(host, options), deadline));
            INFO(host << " in\n" << outer << "with inner\n" << inner);
            for (const char* keyword :
                 {"hostname", "port", "user", "proxyjump", "hostkeyalias", "identityfile", "controlpath"})
                REQUIRE(shared.paths(keyword) == own.paths(keyword));
            REQUIRE(shared.login() == own.login());
        }
    }
}

} // namespace weft::remote
