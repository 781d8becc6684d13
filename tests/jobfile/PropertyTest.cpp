#include "base/Json.h"
#include "base/Shell.h"
#include "jobfile/Changes.h"
#include "jobfile/Reading.h"
#include "jobfile/TextEdits.h"
#include "jobfile/UnifiedDiff.h"

#include <rapidcheck.h>

#include <cstdio>
#include <random>
#include <sstream>

using namespace weft;
using namespace weft::test;

namespace {

// One number decides each case, so that a failure prints the case and not its hundreds of choices.
std::mt19937 choices;

template <class Property> void holds(int runs, Property property) {
    rc::detail::TestParams parameters;
    parameters.seed = 20261225;
    parameters.maxSuccess = runs;
    parameters.disableShrinking = true;
    const auto seeded = [&] {
        choices.seed(*rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()));
        property();
    };
    const auto result = rc::detail::checkTestable(seeded, rc::detail::TestMetadata{}, parameters);
    std::ostringstream report;
    rc::detail::printResultMessage(result, report);
    INFO(report.str());
    CHECK(result.template is<rc::detail::SuccessResult>());
}

std::size_t below(std::size_t bound) { return choices() % bound; }
std::string oneOf(const Names& options) { return options[below(options.size())]; }

std::string outputOf(const std::string& command) {
    const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
    std::string output;
    for (int c = 0; (c = std::fgetc(pipe.get())) != EOF;)
        output += static_cast<char>(c);
    return output;
}

// Fills each <kind> of a template with a random choice of that kind, until none is left.
std::string generated(const std::string& pattern, int depth = 0) {
    static const std::map<std::string, Names> grammar{
        {"name", {"A", "B", "C", "D"}},
        {"text", {"x", "mlx5_0", "=a,b", "^lo", "7", "a.b.c", "é", "%"}},
        {"part",
         {"<text>", "<text>", "'a  $B \"'", "\"<quoted> <quoted>\"", "\\ ", "\\$", "''", "$'t\\tq\\''", "<expansion>"}},
        {"quoted", {"<text>", "\\\"", "\\x", "'", "#;", "<expansion>"}},
        {"expansion",
         {"${<name>}",
          "${<name>}",
          "${<name>:-<text>}",
          "${<name>-y z}",
          "${<name>:+:$A}",
          "${<name>%.*}",
          "${<name>##*[a.]}",
          "${<name>//,/ }",
          "${<name>/x/<text>}",
          "${<name>:1:2}",
          "$((1 + 2 * 7 % 4 - (3 << 1)))",
          "$(echo <word>)",
          "$(printf '%s,' <word> <word>)",
          "`echo ${<name>}`",
          "$(seq -s, 0 3)",
          "${L[1]}",
          "${#L[@]}",
          "${L[*]}",
          "$#",
          "${1}"}},
        {"word", {"<part>", "<part><part>", "<part>\\\n<part>"}},
        {"test",
         {"[ \"$<name>\" = x ]", "[ -z \"$<name>\" ]", "[[ $<name> == *a* ]]", "[[ -n $A && ! $B != \"$C\" ]]", "true",
          "false", "((2 > 1))"}},
        {"command",
         {"<name>=<word>",
          "export <name>=<word>",
          "export <name>=<word> <name>=<word>",
          "export <name>",
          "export -n <name>",
          "unset <name>",
          "<name>+=<word>",
          "L=(<word> n{1..2} <word>)",
          "L+=(<word>)",
          "set -- <word> <word>",
          "set -a",
          "set +a",
          "if <test>; then <command>\nelse <command>\nfi",
          "<test> && { <command>\n} || { <command>\n}",
          "(\n<command>\n)",
          "for <name> in <word> z; do <command>\ndone",
          "for i in \"${L[@]}\"; do A+=$i; [ \"$i\" = n1 ] && break; done",
          "case <word> in x | *,*) <command>\n;; *) <command>\n;; esac",
          "f() { local B=<word>; C=$B$1; }; f <word>",
          "<name>=$(cat <<END\n<quoted> <quoted>\nEND\n)",
          "eval '<name>=\"e $B\"'",
          "<name>=<word> true",
          ": # it's $(<text> \\",
          "n=0; while [ $n -lt 3 ]; do D+=$((n++)); done",
          "IFS=, read -r A B <<<\"p,q r\""}},
        {"launch",
         {"", "<name>=<word> ", "env <name>=\"<quoted>\" ", "env -u <name> ", "exec ",
          "bash -c 'B=\"in $A\"; exec \"$@\"' _ "}},
    };
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const std::size_t close = pattern[at] == '<' ? pattern.find('>', at) : std::string::npos;
        const auto kind =
            close == std::string::npos ? grammar.end() : grammar.find(pattern.substr(at + 1, close - at - 1));
        if (kind == grammar.end()) {
            text += pattern[at];
            continue;
        }
        text += generated(depth > 5 ? kind->second.front() : oneOf(kind->second), depth + 1);
        at = close;
    }
    return text;
}

std::string generatedScript() {
    std::string script = "A=a B=b,c C= D=d.e L=(l m); set -- one\n";
    for (std::size_t left = 1 + below(8); left > 0; --left)
        script += generated("<command>\n");
    return script + generated("<launch>./dump\n");
}

std::string oddValue() {
    std::string value;
    for (std::size_t left = below(5); left > 0; --left)
        value += oneOf(
            {"a", "1", " ", "'", "\"", "\\", "$", "$(x)", "`", "#", ": ", "\n", "é", "=", ",", "*", "{", "~", ";"});
    return value;
}

std::string podRunning(const std::string& script) {
    return R"({"kind": "Pod", "spec": {"containers": [{"command": ["bash", "-c", )" +
           jsonText(replaceAll(script, "$", "$$")) + "]}]}}";
}

// A file of each format, and of each depth of quoting, that sets NCCL_A.
std::pair<std::string, std::string> anyJobFile() {
    const Names files{"job.sh",    "job.sh",     "job.sh", "job.sh", "job.env",
                      "nccl.conf", "Dockerfile", "a.yaml", "a.yaml", "a.json"};
    const Names texts{"#SBATCH -N2\nexport NCCL_A=\"1\" B=2 # remark\nsrun ./app\n",
                      "mpirun -H a,b \\\r\n  -x 'NCCL_A=1' \\\r\n  -x B=2 ./app\r\n",
                      "f() { export B=2 NCCL_A=1; }\nsrun bash -c \"$(declare -f f); f; ./app\"",
                      "docker run -e B=2 img:1 sh -c \"NCCL_A=1 ./app\"\n",
                      "NCCL_A=1\nB=2\n",
                      "NCCL_A=1\nB=2\n",
                      "FROM a\nENV NCCL_A=1 \\\n    B=2\n",
                      ("kind: Pod\nspec:\n  containers:\n  - env:\n    - name: NCCL_A\n      value: '1'\n    - {name: "
                       "B, value: '2'}\n"),
                      ("kind: Pod\nspec:\n  containers:\n  - command:\n    - sh\n    - -c\n    - >-\n      mpirun -x "
                       "NCCL_A=1\n      -x B=2 ./app\n"),
                      podRunning("export NCCL_A=1 B=2\n./app")};
    const std::size_t index = below(files.size());
    return {files[index], texts[index]};
}

} // namespace

TEST_CASE("the shell reader agrees with bash on generated scripts") {
    const TemporaryFolder folder;
    std::filesystem::permissions(
        folder.write("dump", "#!/bin/sh\nprintf '%s\\0' \"${A-none}\" \"${B-none}\" \"${C-none}\" \"${D-none}\"\n"),
        std::filesystem::perms::owner_all);
    int compared = 0;
    int unknown = 0;
    holds(400, [&] {
        const std::string script = generatedScript();
        RC_LOG() << script;
        folder.write("job.sh", script);
        const std::string output =
            outputOf("cd " + shellWord(folder.path("")) + " && env -i PATH=\"$PATH\" bash job.sh");
        const auto values = split(output, '\0');
        RC_ASSERT(values.size() == 5U);
        const Job job = jobIn(script);
        for (std::size_t i = 0; i < 4; ++i) {
            const std::string read = fate(job, std::string(1, "ABCD"[i]));
            ++(read == "?" ? unknown : compared);
            if (read != "?")
                RC_ASSERT((read == "unset" || read == "not exported" ? "none" : read) == std::string(values[i]));
        }
    });
    CHECK(unknown * 20 < compared);
}

TEST_CASE("a script is refused when `bash -n` refuses it") {
    const TemporaryFolder folder;
    int refused = 0;
    holds(250, [&] {
        std::string script = generatedScript();
        const std::size_t at = script.find_first_of(" \n", below(script.size()));
        if (below(2) == 0)
            script.insert(at, oneOf({" fi", " done", " (", " )", " {", " }", " ;;", " &&", " |", " \"", " '", " then",
                                     " <", "\nif", "\nesac", "\u00a0", " ;"}));
        else
            script.erase(at, script.find_first_of(" \n", at + 1) - at);
        RC_LOG() << script;
        const std::string said = outputOf("bash -O extglob -n " + shellWord(folder.write("job.sh", script)) + " 2>&1");
        refused += said.empty() ? 0 : 1;
        RC_ASSERT(readJobs("#!/bin/bash\n" + script, "job.sh").has_value() == said.empty());
    });
    CHECK(refused > 40);
}

TEST_CASE("any value reads back through a shell inside a shell inside a manifest") {
    holds(200, [] {
        const std::string value = oddValue();
        const Job job =
            jobIn(podRunning("sh -c " + shellWord("export NCCL_A=" + shellWord(value) + "; ./app")), "a.json");
        RC_ASSERT(fate(job, "NCCL_A") == value);
        RC_ASSERT(writtenAt(job, job.setting("NCCL_A")->nameSpan) == "NCCL_A");
    });
}

TEST_CASE("a fix gives exactly its value and leaves the rest, or is not offered") {
    const TemporaryFolder folder;
    int offered = 0;
    holds(150, [&] {
        const auto [file, text] = anyJobFile();
        const Change change{Change::Kind::Set, oneOf({"NCCL_A", "NCCL_NEW"}), oddValue()};
        const std::vector<Edit> edits = editsFor(jobIn(text, file), {change});
        if (edits.empty())
            return;
        ++offered;
        const std::string fixed = applyEdits(text, edits);
        RC_LOG() << fixed;
        RC_ASSERT(fate(jobIn(fixed, file), change.name) == change.value);
        RC_ASSERT(fate(jobIn(fixed, file), "B") == "2");
        folder.write(file, text);
        folder.write("diff", unifiedDiff(file, text, fixed));
        RC_ASSERT(outputOf("cd " + shellWord(folder.path("")) + " && git apply -p0 --whitespace=nowarn diff && cat " +
                           file) == fixed);
    });
    CHECK(offered > 100);
}

TEST_CASE("a damaged file is refused by name, or read with its spans inside it") {
    holds(600, [] {
        auto [file, text] =
            below(2) == 0 ? anyJobFile() : std::pair<std::string, std::string>("job.sh", generatedScript());
        for (std::size_t left = below(3); left > 0; --left)
            text.insert(below(text.size()), oddValue());
        text.erase(below(text.size()), below(2) == 0 ? std::string::npos : below(4));
        RC_LOG() << text;
        const auto jobs = readJobs(text, file);
        RC_ASSERT((jobs ? !jobs->empty() : jobs.error().file == file));
        for (const Job& job : jobs.value_or(std::vector<Job>{}))
            for (const Setting& setting : job.settings)
                RC_ASSERT(setting.nameSpan.offset + setting.nameSpan.length <= text.size());
    });
}
