#include "ui/learn/LabsView.h"

#include "ui/learn/LabStory.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QToolButton>

namespace weft::ui {
namespace {

class ChapterCard final : public QWidget {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(ruleColour(palette()));
        painter.setBrush(palette().base());
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
    }
};

class LabButton final : public QToolButton {
public:
    LabButton() {
        setCheckable(true);
        setAttribute(Qt::WA_Hover);
        setFixedHeight(em() * 3 / 2);
        setMinimumWidth(8 * em());
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const QColor accent = palette().color(QPalette::Link);
        painter.setPen(hasFocus() ? QPen(accent) : Qt::NoPen);
        painter.setBrush(isChecked() || underMouse() ? QBrush(tint(accent, palette())) : Qt::NoBrush);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
        icon().paint(&painter, width() - em() * 5 / 4, em() / 4, em(), em());
        const QRect words = rect().adjusted(em() / 3, 0, -em() * 3 / 2, 0);
        painter.setPen(isChecked() ? accent : palette().color(QPalette::Text));
        painter.drawText(words, Qt::AlignVCenter | Qt::TextShowMnemonic,
                         fontMetrics().elidedText(text(), Qt::ElideRight, words.width()));
    }
};

} // namespace

LabsView::LabsView(Classroom& classroom) : m_classroom(classroom) {
    auto* explanation = new Label(tr("It opens beside your clusters."), Mark::Muted);
    auto* start = padded(row({m_start, explanation}, em()));
    start->setStretchFactor(explanation, 1);
    auto* split = splitter(Qt::Horizontal, "courseSplitter", m_cards, widgetOf(column({m_story, rule(), start}, 0)));
    split->setSizes({6000, 4000});
    setLayout(column({split}));
    setFocusProxy(m_story);

    connect(m_story, &Article::linkChosen, this, &LabsView::linkChosen);
    connect(m_start, &QPushButton::clicked, this, [this] { Q_EMIT startWanted(qs(chosenLab()->id)); });
    connect(&classroom, &Classroom::courseChanged, this, &LabsView::makeCards);
    connect(&classroom, &Classroom::progressChanged, this, &LabsView::present);
    present();
}

const learn::Lab* LabsView::chosenLab() const {
    const learn::Course& course = m_classroom.course();
    const learn::Progress& progress = m_classroom.store().progress();
    if (const learn::Lab* chosen = m_classroom.find(m_chosen))
        return chosen;
    for (const learn::Lab& lab : course.labs)
        if (progress.of(lab.id).started && !progress.of(lab.id).passed)
            return &lab;
    const learn::Lab* next = learn::nextLab(course, progress);
    return next || course.labs.empty() ? next : &course.labs.front();
}

void LabsView::choose(const std::string& id) {
    m_chosen = id;
    present();
}

// Down the first column, and then down the second.
void LabsView::makeCards() {
    m_labs.clear();
    m_counts.clear();
    const std::array columns{column({}), column({})};
    const auto& labs = m_classroom.course().labs;
    for (const learn::Lab& lab : labs)
        if (!m_counts.contains(lab.chapter))
            columns[m_labs.size() * 2 < labs.size() ? 0 : 1]->addWidget(makeCard(lab.chapter));
    auto* both = padded(row({}), em() * 2 / 3, em() / 2);
    for (QBoxLayout* each : columns) {
        each->addStretch();
        both->addLayout(each, 1);
    }
    m_cards->setWidget(widgetOf(both));
    present();
}

QWidget* LabsView::makeCard(const std::string& chapter) {
    const learn::Course& course = m_classroom.course();
    Label* count = m_counts[chapter] = new Label({}, Mark::Muted);
    count->setWordWrap(false);
    Label* title = heading(qs(chapter));
    auto* top = padded(row({title, count}), em() / 3, 2);
    top->setStretchFactor(title, 1);
    auto* lines = padded(column({top}, 0), em() / 3, em() / 3);
    for (const learn::Lab& lab : course.labs) {
        if (lab.chapter != chapter)
            continue;
        auto* line = m_labs[lab.id] = new LabButton;
        line->setObjectName(qs("lab-" + lab.id));
        line->setText(QStringLiteral("%1  ").arg(course.numberOf(lab), 2, 10, QChar(0x2007)) +
                      qs(replaceAll(printable(lab.title), "&", "&&")));
        connect(line, &QToolButton::clicked, this, [this, id = lab.id] { choose(id); });
        lines->addWidget(line);
    }
    auto* card = new ChapterCard;
    card->setLayout(lines);
    return card;
}

void LabsView::present() {
    const learn::Progress& progress = m_classroom.store().progress();
    const learn::Lab* chosen = chosenLab();
    std::map<std::string, std::pair<int, int>> passedOfAll;
    for (const learn::Lab& lab : m_classroom.course().labs) {
        const learn::LabRecord record = progress.of(lab.id);
        passedOfAll[lab.chapter].first += record.passed ? 1 : 0;
        ++passedOfAll[lab.chapter].second;
        QToolButton* line = m_labs.at(lab.id);
        line->setChecked(&lab == chosen);
        line->setIcon(record.passed    ? icon("good", record.isClean ? Mark::Good : Mark::Muted)
                      : record.started ? icon("next", Mark::Note)
                                       : QIcon());
        line->setAccessibleDescription(qs(learn::statusOf(record)));
        line->setToolTip(toolTipFor(qs(learn::passSummary(record))));
    }
    for (const auto& [chapter, count] : passedOfAll)
        m_counts.at(chapter)->setWords(tr("%1 of %2").arg(count.first).arg(count.second));
    const learn::LabRecord record = chosen ? progress.of(chosen->id) : learn::LabRecord();
    m_start->setEnabled(chosen != nullptr);
    m_start->setText(record.passed ? tr("&Start it again") : record.started ? tr("Con&tinue") : tr("&Start the lab"));
    m_story->setBlocks(chosen ? labStory(m_classroom, *chosen) : QList<Block>());
}

} // namespace weft::ui
