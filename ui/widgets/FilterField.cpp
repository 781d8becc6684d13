#include "ui/widgets/FilterField.h"

#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QPainter>

namespace weft::ui {

FilterField::FilterField(Session& session) : m_session(session) {
    named(this, "nodeFilter", tr("Filter nodes"));
    setPlaceholderText(tr("Filter: gpu[01-08]  status:broken"));
    setToolTip(toolTipFor(tr("A name, a host range, `status:broken,degraded`, `rack:r2`, `rule:hca-port-down`, "
                             "`measured:no` or `drained:yes`.")));
    setClearButtonEnabled(true);
    setFixedWidth(16 * em());
    connect(this, &QLineEdit::textChanged, &session, &Session::setFilter);
    connect(&session, &Session::filterChanged, this, [this] {
        if (text() != m_session.filterText())
            setText(m_session.filterText());
        update();
    });
}

QString FilterField::remark() const {
    if (!m_session.filter())
        return sentence(m_session.filter().error().text());
    if (!m_session.assessment() || m_session.filter()->isEmpty())
        return {};
    const auto hidden = static_cast<std::size_t>(std::ranges::count_if(
        m_session.assessment()->roster, [this](const RosterEntry& node) { return !m_session.admits(node); }));
    return hidden > 0 ? tr("The filter hides %1.").arg(qs(counted(hidden, "node"))) : QString();
}

void FilterField::paintEvent(QPaintEvent* event) {
    QLineEdit::paintEvent(event);
    if (m_session.filter())
        return;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colourOf(Mark::Error, palette()), 2));
    painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 2, 2);
}

} // namespace weft::ui
