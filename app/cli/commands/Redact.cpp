#include "cli/Clusters.h"
#include "snapshot/Redactor.h"

namespace weft::cli {
namespace {

class RedactCommand final : public Command {
public:
    const char* name() const override { return "redact"; }
    const char* summary() const override { return "Copy a snapshot without its host names, addresses and GUIDs"; }
    bool keepToFacts() override { return true; }

    void declare(Options& options) override {
        options.argument("CLUSTER", m_source, "A snapshot file, @NAME or demo:NAME");
        options.required();
        options.value("-o,--output", "FILE", m_output, "Where to write the copy (default: standard output)");
        options.value("--names", "FILE", m_names, "Also write which stand-in is which host, to keep for yourself");
    }

    Result<Exit> run() override {
        if (const auto usable = checkFiles({m_source}, {m_output, m_names}); !usable)
            return fail(usable.error());
        StandIns standIns;
        return readCluster(m_source)
            .and_then([&](Cluster&& cluster) { return writeCluster(redacted(std::move(cluster), standIns), m_output); })
            .and_then([&] { return m_names.empty() ? Result<void>() : told(writeFile(m_names, standIns.hostTable())); })
            .map([] { return Exit::Ok; });
    }

private:
    std::string m_source;
    std::string m_output = "-";
    std::string m_names;
};

} // namespace

std::unique_ptr<Command> makeRedactCommand() { return std::make_unique<RedactCommand>(); }

} // namespace weft::cli
