#pragma once

#include "verify/Tests.h"

namespace weft::verify {

// What one rung would try on some nodes.
struct RungPlan {
    Standing standing = Standing::NotChecked; // when there is nothing to try
    std::string whyNothing;
    Members members;     // those that can take part
    PairTests pairTests; // for a rung that tries pairs
    Names gaps;          // who cannot take part, and why
};

// Why a node cannot run that program of nccl-tests, if it cannot.
std::optional<std::string> whyNoCollective(const TestedNodes& tested, std::size_t member, const std::string& program,
                                           const HasProgram& has, bool needsMpirun);

RungPlan planRung(const TestedNodes& tested, Rung rung, const Members& members, const HasProgram& has,
                  bool needsMpirun);

StepPreview describeRung(const TestedNodes& tested, Rung rung, const Conditions& conditions);

// Gathers reasons, each with the nodes that it holds for.
class Reasons {
public:
    void add(const std::string& why, const Names& nodes);
    // "n[1-4]: why", for the first few.
    Names lines() const;

private:
    std::vector<std::pair<std::string, Names>> m_reasons;
};

// The nodes, by what is noted of them.
Names nodeNoteLines(const std::vector<NodeNote>& notes);

} // namespace weft::verify
