#include "logs/TestResults.h"
#include "support/Catch.h"
#include "support/Fixtures.h"
#include "support/TestOutputs.h"

using namespace weft;

namespace {

TestRun onlyRunIn(std::string_view text) {
    const auto runs = test::must(test::readTestRuns(text, "out"));
    REQUIRE(runs.size() == 1);
    return runs.front();
}

std::vector<double> busFiguresOf(const TestRun& run) {
    std::vector<double> figures;
    for (const TestRow& row : run.rows)
        for (const TestTiming& timing : row.timings)
            figures.push_back(timing.busBandwidth);
    return figures;
}

const std::string twoRanksHeader = "#  Rank  0 Group  0 Pid 1 on 7node device  0 [0x18] NVIDIA L40S\n"
                                   "#  Rank  1 Group  0 Pid 2 on 8node device  0 [0x18] NVIDIA L40S\n"
                                   "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";

} // namespace

TEST_CASE("real results are read") {
    const auto folder = test::sharedPath("public");
    if (!folder)
        return;
    struct Known {
        const char* file;
        const char* collective;
        int nodes;
        int ranks;
        double last;
    };
    for (const Known& known : {Known{"nccl-tests/allreduce.txt", "all_reduce", 1, 8, 235.03},
                               Known{"nccl-tests/alltoall.txt", "", 1, 8, 226.16},
                               Known{"nccl-tests/two-pods.txt", "all_reduce", 2, 2, 31.88},
                               Known{"nccl-log/efa-two-nodes.log", "all_reduce", 2, 16, 43.72}}) {
        INFO(known.file);
        const TestRun run = onlyRunIn(test::fileText(*folder / known.file));
        CHECK(run.collective == known.collective);
        CHECK(run.nodes == known.nodes);
        CHECK(run.ranks == known.ranks);
        CHECK(std::abs(busFiguresOf(run).back() - known.last) < 1e-9);
    }
    // The printed average is the mean of every figure, so it proves that none was lost to NCCL's lines.
    for (const char* file : {"nccl-tests/allreduce.txt", "nccl-tests/alltoall.txt", "nccl-tests/two-pods.txt",
                             "nccl-log/efa-two-nodes.log", "nccl-log/roce-one-node-2.27.7.log"}) {
        INFO(file);
        const TestRun run = onlyRunIn(test::fileText(*folder / file));
        const auto figures = busFiguresOf(run);
        double sum = 0;
        for (const double figure : figures)
            sum += figure;
        CHECK(std::abs(sum / static_cast<double>(figures.size()) - run.average.value()) < 0.01);
    }
}

TEST_CASE("a launcher's prefixes and pasting change no result") {
    const std::string plain = test::allReduceOutput({{"a", "b"}, 8, 360});
    for (const char* prefix : {" 0: ", "[1,0]<stdout>:", "[pod/x/main] 2026-01-02T03:04:05.6Z ", "\x1b[32m"}) {
        std::string text;
        for (const auto line : splitLines(plain))
            text += prefix + std::string(line) + "\r\n";
        INFO(prefix);
        CHECK(onlyRunIn(text) == onlyRunIn(plain));
    }
    CHECK(onlyRunIn(plain).gpusPerNode() == 8);
}

TEST_CASE("NCCL's lines may land inside a row") {
    const TestRun run = onlyRunIn(
        twoRanksHeader + "        1024           256     float     sum      -17node:1:9 [0] NCCL INFO Channel 00/0\n"
                         "8node:2:9 [0] NCCL INFO Channel 00/02 : 0 1 2 3\n"
                         "    10.0    1.50    1.50      07node:1:9 [0] NCCL INFO Connected all rings\n"
                         " 1.2e+07    2.50    2.50      3\n");
    CHECK(busFiguresOf(run) == std::vector{1.5, 2.5});
    CHECK(run.rows.at(0).root == -1);
    CHECK(run.rows.at(0).timings.at(0).wrong == 0);
    CHECK(run.rows.at(0).timings.at(1) == TestTiming{1.2e7, 2.5, 2.5, 3});
}

TEST_CASE("columns are taken from the header") {
    CHECK(busFiguresOf(onlyRunIn("# size count type root time algbw busbw error time algbw busbw error\n"
                                 " 8 2 float 0 9.1 1.0 2.0 2e-07 9.2 3.0 4.0 2e-07*\n")) == std::vector{2.0, 4.0});
    CHECK(busFiguresOf(onlyRunIn("# size count type redop root cputime algbw busbw #wrong i_min i_max i_p99 i_cv% "
                                 "cputime algbw busbw #wrong i_min i_max i_p99 i_cv% timestamp\n"
                                 " 8 2 half none -1 9 1 2 0 7 7 7 7 9 3 4 N/A 7 7 7 7 2026-01-02 03:04:05\n")) ==
          std::vector{2.0, 4.0});
    CHECK(
        busFiguresOf(onlyRunIn("# size count type redop root time algbw busbw #wrong\n 8 2 float sum -1 9 1 2 0\n")) ==
        std::vector{2.0});
    CHECK(busFiguresOf(onlyRunIn(" 8 2 float sum -1 9 1 2 0 9 3 4 0\n")) == std::vector{2.0, 4.0});
    CHECK(test::must(test::readTestRuns("epoch 3 4 float loss 0.1\n# Rank the models by loss\n", "out")).empty());
}

TEST_CASE("runs and data types in one file are told apart") {
    const auto runs =
        test::must(test::readTestRuns(test::allReduceOutput({{"a"}, 8, 400}) +
                                          "# nccl-tests version 2.19.6 nccl-headers=22707 nccl-library=22809\n"
                                          "# Collective test starting: reduce_scatter_perf\n" +
                                          twoRanksHeader +
                                          " 8 2 float sum -1 9 1 2 0 9 3 4 0\n 8 4 half sum -1 9 1 2 0 9 3 4 0\n"
                                          "8node: Test NCCL failure common.cu:1 'remote process exited'\n",
                                      "out"));
    REQUIRE(runs.size() == 3);
    CHECK(runs[0].isFinished);
    CHECK(runs[1].collective == "reduce_scatter");
    CHECK(runs[1].nccl == "2.28.9");
    CHECK(runs[2].rows.at(0).type == "half");
    CHECK(runs[2].failure.starts_with("8node: Test NCCL failure"));
}

TEST_CASE("a shortened list of ranks is not taken for the whole") {
    std::string text;
    const std::string whole = test::allReduceOutput({{"a", "b", "c", "d"}, 8, 360});
    for (const auto line : splitLines(whole))
        if (!hasText(line, "Rank") || hasText(line, "Rank  0") || hasText(line, "Rank  8"))
            text += std::string(line) + "\n";
    CHECK(onlyRunIn(text).ranks == 32);
    CHECK(onlyRunIn(text).nodes == 4);
}

TEST_CASE("of the JSON's environment only fabric settings are kept") {
    const std::string json = R"({"version":1,"start_time":"x","args":["./build/all_gather_perf"],
        "env":["AWS_SECRET_ACCESS_KEY=hush","NCCL_API_TOKEN=hush","NCCL_IB_HCA==mlx5_0"],"nccl_version":22707,
        "config":{"maximum_bytes":8,"devices":[{"rank":0,"hostname":"a"},{"rank":1,"hostname":"b"}]},
        "results":[{"size":8,"type":"float","redop":"none","root":"    -1","out_of_place":null,
                    "in_place":{"cpu_time":9.5,"alg_bw":"nan","bus_bw":4.5,"nwrong":null}}],
        "out_of_bounds":{"count":0,"okay":true},"average_bus_bandwidith":{"bandwidith":4.5,"okay":"unchecked"}})";
    const TestRun run = onlyRunIn(json);
    CHECK(run.settings == std::map<std::string, std::string>{{"NCCL_IB_HCA", "=mlx5_0"}});
    CHECK(run.collective == "all_gather");
    CHECK(run.nodes == 2);
    CHECK(run.average == 4.5);
    CHECK(run.rows.at(0).timings == std::vector{TestTiming{9.5, 0, 4.5, std::nullopt}});

    const auto cut = test::readTestRuns(json.substr(0, json.find("hush") + 4), "out.json");
    REQUIRE(!cut);
    CHECK(cut.error().text() == "out.json:2: the results end early: the test was stopped before it finished");
}

TEST_CASE("the CSV and JSON of rccl-tests are read") {
    const std::string header = "numCycle, collective, ranks, rankspernode, gpusperrank, size, type, redop, inplace, "
                               "time, algbw, busbw, #wrong\n";
    const std::string record = R"({"numCycle":0,"name":"AllReduce","nodes":2,"ranks":16,"ranksPerNode":8,)"
                               R"("gpusPerRank":1,"size":64,"type":"float","redop":"sum","inPlace":0,"time":9,)"
                               R"("algBw":8,"busBw":15,"wrong":"0"})";
    for (const std::string& text :
         {header + "0, \"AllReduce\", 2, 16, 8, 1, 64, \"float\", \"sum\", 0, 9, 8, 15, \"0\"\n",
          header + "0,AllReduce,16,8,1,64,float,sum,0,9,8,15,0\n", record, "[" + record + "]"}) {
        INFO(text);
        const TestRun run = onlyRunIn(text);
        CHECK(run.collective == "all_reduce");
        CHECK(run.gpusPerNode() == 8);
        CHECK(busFiguresOf(run) == std::vector{15.0});
    }
    CHECK(test::readTestRuns(header + "0,AllReduce\n", "r.csv").error().line == 2);
}
