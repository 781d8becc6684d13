#include "ui/plan/ChoiceList.h"

#include "ui/widgets/Parts.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QPushButton>
#include <QRadioButton>
#include <QStyle>

namespace weft::ui {

ChoiceList::ChoiceList(const char* prefix) : m_prefix(prefix), m_buttons(new QButtonGroup(this)) {
    setLayout(column({}));
    connect(m_buttons, &QButtonGroup::idClicked, this,
            [this](int index) { Q_EMIT chosen(m_choices.at(static_cast<std::size_t>(index)).id); });
}

void ChoiceList::setChoices(const std::vector<Choice>& choices, const std::string& chosen) {
    if (choices != m_choices) {
        m_choices = choices;
        delete m_content;
        auto* list = column({}, em() * 2 / 3);
        const int indent = style()->pixelMetric(QStyle::PM_ExclusiveIndicatorWidth) +
                           style()->pixelMetric(QStyle::PM_RadioButtonLabelSpacing);
        for (const Choice& choice : choices) {
            auto* option = named(new QRadioButton(QString(choice.title).replace(u'&', QStringLiteral("&&"))),
                                 (m_prefix + "-" + choice.id).c_str());
            option->setAccessibleDescription(choice.verdict + u' ' + choice.about);
            option->setMinimumWidth(em());
            m_buttons->addButton(option, static_cast<int>(&choice - choices.data()));
            auto* verdict = new Label(choice.verdict, choice.tone);
            verdict->setWordWrap(false);
            verdict->setMinimumWidth(0);
            auto* about = new Label(choice.about, Mark::Muted);
            about->setContentsMargins(indent, 0, 0, 0);
            list->addLayout(column({row({option, Stretch{}, verdict}), about}, 0));
        }
        m_content = widgetOf(list);
        layout()->addWidget(m_content);
    }
    const auto found = std::ranges::find(m_choices, chosen, &Choice::id);
    if (found != m_choices.end()) {
        m_buttons->button(static_cast<int>(found - m_choices.begin()))->setChecked(true);
    } else if (QAbstractButton* checked = m_buttons->checkedButton()) {
        m_buttons->setExclusive(false);
        checked->setChecked(false);
        m_buttons->setExclusive(true);
    }
}

} // namespace weft::ui
