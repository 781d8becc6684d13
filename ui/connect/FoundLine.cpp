#include "ui/connect/FoundLine.h"

#include "ui/connect/FoundList.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QPushButton>

namespace weft::ui {

FoundLine::FoundLine(std::function<void(const Offer*)> take) : m_take(std::move(take)), m_buttons(row({})) {
    setObjectName("foundLine");
    Label* title = heading(tr("Found"));
    title->setWordWrap(false);
    setLayout(row({title, m_buttons, Stretch{}}, em()));
    hide();
}

void FoundLine::lookAgain() {
    m_reader.run([] { return discoverLocally().offers; },
                 [this](const std::vector<Offer>& offers) { present(offers); });
}

void FoundLine::present(const std::vector<Offer>& offers) {
    constexpr std::size_t mostShown = 3;
    qDeleteAll(findChildren<QPushButton*>());
    for (const Offer& offer : std::span(offers).first(std::min(offers.size(), mostShown))) {
        const QString words = qs(offer.title + ": " + offer.detail);
        QPushButton* made = button(
            fontMetrics().elidedText(words.section(qs(", "), 0, 0), Qt::ElideMiddle, 15 * em()).replace(u'&', qs("&&")),
            "");
        made->setObjectName(QStringLiteral("found:") + qs(offer.title));
        made->setIcon(icon(iconOfOffer(offer), Mark::Note));
        made->setToolTip(toolTipFor(words.left(300)));
        connect(made, &QPushButton::clicked, this, [this, offer] { m_take(&offer); });
        m_buttons->addWidget(made);
    }
    if (offers.size() > mostShown) {
        QPushButton* more = button(tr("%1 more…").arg(offers.size() - mostShown), "moreFound");
        connect(more, &QPushButton::clicked, this, [this] { m_take(nullptr); });
        m_buttons->addWidget(more);
    }
    setHidden(offers.empty());
}

} // namespace weft::ui
