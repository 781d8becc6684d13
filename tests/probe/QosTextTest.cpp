#include "probe/QosText.h"
#include "support/Catch.h"

namespace weft {

TEST_CASE("mlnx_qos with PCP trust shows no DSCP map") {
    const auto qos = readMlnxQos("Priority trust state: pcp\r\nPFC configuration:\r\n"
                                 "\tpriority    0   1   2   3   4   5   6   7\r\n"
                                 "\tenabled     0   0   0   0   0   0   0   0   \r\n"
                                 "\tbuffer      0   0   0   1   0   0   0   0   \r\n");
    CHECK(qos == Qos{.trust = "pcp", .pfcPriorities = std::vector<int>()});
    CHECK_FALSE(readMlnxQos("Priority trust state is not supported on your system\n"));
}

TEST_CASE("dcb names some DSCPs, and the highest of several priorities counts") {
    const auto qos =
        readDcb("pfc-cap 8 macsec-bypass off delay 7\nprio-pfc 0:off 1:off 2:off 3:on 4:off 5:on 6:off 7:off\n"
                "dscp-prio 0:0 CS3:4 CS3:2 AF31:3 EF:5 48:6 64:1\n");
    std::vector<int> map(64, 0);
    map[24] = 4;
    map[26] = 3;
    map[46] = 5;
    map[48] = 6;
    CHECK(qos == Qos{"dscp", map, std::vector{3, 5}});
    CHECK_FALSE(readDcb("prio-pfc 3:on\n")->trust);
    CHECK_FALSE(readDcb("Attribute read: Operation not supported\n"));
}

} // namespace weft
