#pragma once

#include "model/Finding.h"
#include "ui/theme/Theme.h"

#include <QString>

// Core's words, made fit for Qt's widgets.
namespace weft::ui {

inline QString qs(std::string_view text) { return QString::fromUtf8(QByteArrayView(text)); }

// Without its asides for the command line, such as (`--nccl`).
QString withoutOptions(QString text);
// HTML that shows `text` without those. `Backticks` become code.
QString markup(const QString& text);
// Tooltips guess at HTML, so they are always given it.
QString toolTipFor(const QString& text);
// A message of core's, with a capital and a full stop.
QString sentence(std::string_view message);

Mark markOf(Severity severity);
// Good only when something was checked, nothing was found and nothing was left unchecked.
Mark markOf(const Verdict& verdict);

} // namespace weft::ui
