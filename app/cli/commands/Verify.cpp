#include "cli/Measuring.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class VerifyCommand final : public MeasuringCommand {
public:
    const char* name() const override { return "verify"; }
    const char* summary() const override { return "Prove a plan's settings on the fabric, from ping to nccl-tests"; }

private:
    void declareOwn(Options& options) override {
        options.repeated("--rung", "RUNGS", m_rungs,
                         "Only these of bootstrap, mtu, cross-rail, perftest, ucx, nccl-node, nccl-pairs and nccl-all");
        options.value("--again", "HOSTS", m_again, "Only these nodes, each with a few sound partners");
    }

    Result<void> readOwn(VerifyRequest& request) const override {
        for (const std::string& list : m_rungs) {
            for (const std::string_view word : split(list, ',')) {
                const auto rung = parseEnum<verify::Rung>(word);
                const auto known = spellings(verify::Rung{});
                if (!rung)
                    return fail(fmt::format("there is no rung {}; there are {}", quote(word),
                                            quotedList(Names(known.begin(), known.end()))));
                request.rungs.push_back(*rung);
            }
        }
        return {};
    }

    Names m_rungs;
};

} // namespace

std::unique_ptr<Command> makeVerifyCommand() { return std::make_unique<VerifyCommand>(); }

} // namespace weft::cli
