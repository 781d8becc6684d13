#pragma once

#include "learn/LabLinks.h"
#include "ui/widgets/Article.h"
#include "ui/widgets/Words.h"

// Links to labs, in an Article that also has links of other kinds.
namespace weft::ui {

constexpr std::string_view labLinkPrefix = "lab/";

inline Block labLinkBlock(const LabLink& lab) {
    return {Block::Kind::Link, QObject::tr("Lab: %1").arg(qs(lab.title)), {}, qs(labLinkPrefix) + qs(lab.id)};
}

// Empty for a link of another kind.
inline QString labOfLink(const QString& target) {
    return target.startsWith(qs(labLinkPrefix)) ? target.mid(std::ssize(labLinkPrefix)) : QString();
}

} // namespace weft::ui
