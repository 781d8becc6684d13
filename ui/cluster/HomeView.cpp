#include "ui/cluster/HomeView.h"

#include "report/StatusText.h"
#include "snapshot/Demos.h"
#include "ui/connect/FoundLine.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Readiness.h"
#include "ui/widgets/Words.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QAction>
#include <QBoxLayout>
#include <QFileInfo>
#include <QGridLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QPainter>
#include <QScrollArea>

namespace weft::ui {

class HomeCard : public QAbstractButton {
public:
    HomeCard() {
        setAttribute(Qt::WA_Hover);
        setCursor(Qt::PointingHandCursor);
    }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
            click();
        else
            QAbstractButton::keyPressEvent(event);
    }

    void paintGround(QPainter& painter) const {
        painter.setRenderHint(QPainter::Antialiasing);
        const QColor accent = palette().color(QPalette::Link);
        painter.setPen(QPen(hasFocus() || underMouse() ? accent : ruleColour(palette()), hasFocus() ? 2 : 1));
        painter.setBrush(isDown() ? tint(accent, palette()) : palette().color(QPalette::Base));
        painter.drawRoundedRect(QRectF(rect()).adjusted(1.5, 1.5, -1.5, -1.5), 8, 8);
    }
};

namespace {

class StartCard final : public HomeCard {
public:
    StartCard(const char* picture, const QString& title, const QString& about, const Then& run) : m_picture(picture) {
        setObjectName(QLatin1String(picture) + QStringLiteral("Card"));
        setText(title);
        setAccessibleDescription(about);
        setMinimumWidth(11 * em());
        setFixedHeight(em() * 15 / 4);
        connect(this, &QAbstractButton::clicked, this, run);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        paintGround(painter);
        paintIcon(painter, m_picture, {em() * 3 / 4, 0, em() * 7 / 4, height()}, palette().color(QPalette::Link));
        const QRect upper(em() * 13 / 4, 0, width() - em() * 15 / 4, height() / 2 - 1);
        painter.setPen(colourOf(Mark::Muted, palette()));
        painter.drawText(upper.translated(0, height() / 2 + 2), Qt::AlignTop,
                         fontMetrics().elidedText(accessibleDescription(), Qt::ElideRight, upper.width()));
        painter.setPen(colourOf(Mark::None, palette()));
        painter.setFont(headingFont(font(), 1.1));
        painter.drawText(upper, Qt::AlignBottom, text());
    }

private:
    const char* m_picture;
};

constexpr int cardsAcross = 4;

QGridLayout* cardGrid() {
    auto* grid = new QGridLayout;
    grid->setContentsMargins({});
    grid->setSpacing(em() / 3);
    for (int place = 0; place < cardsAcross; ++place)
        grid->setColumnStretch(place, 1);
    return grid;
}

} // namespace

class HomeView::SavedCard final : public HomeCard {
public:
    struct Digest {
        NodeCounts counts;
        QString words;
        std::string at;
    };

    explicit SavedCard(SavedCluster cluster) : saved(std::move(cluster)) {
        setObjectName(QStringLiteral("saved:") + qs(saved.source()));
        setText(qs(saved.source()));
        setFixedHeight(5 * em());
    }

    void setDigest(Digest digest) {
        m_digest = std::move(digest);
        setAccessibleDescription(m_digest.words);
        setToolTip(toolTipFor(m_digest.words));
        update();
    }

    const SavedCluster saved;
    std::string stamp; // of what it shows

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        paintGround(painter);
        const QRect inner = rect().adjusted(em() * 3 / 4, em() * 2 / 3, -em() * 3 / 4, -em() * 2 / 3);
        paintReadiness(painter, {inner.x(), inner.center().y() - em() / 5, inner.width(), em() / 2}, m_digest.counts,
                       palette());
        const QString age = ageOf(m_digest.at);
        painter.setPen(colourOf(Mark::Muted, palette()));
        painter.drawText(inner, Qt::AlignRight | Qt::AlignTop, age);
        painter.drawText(inner, Qt::AlignBottom,
                         fontMetrics().elidedText(m_digest.words.section(u';', 0, 0), Qt::ElideRight, inner.width()));
        painter.setPen(colourOf(Mark::None, palette()));
        painter.setFont(headingFont(font(), 1.1));
        painter.drawText(inner, Qt::AlignTop,
                         painter.fontMetrics().elidedText(
                             text(), Qt::ElideRight, inner.width() - fontMetrics().horizontalAdvance(age) - em() / 2));
    }

private:
    Digest m_digest;
};

HomeView::HomeView(Session& session, ClusterCommands& commands)
    : m_commands(commands), m_grid(cardGrid()),
      m_found(new FoundLine([&commands](const Offer* offer) { commands.connectTo(offer); })),
      m_sources(named(new TableView, "sources", tr("Recent snapshots and demo clusters"))) {
    const auto trigger = [](QAction* action) { return [action] { action->trigger(); }; };
    const auto turnTo = [&session](const char* page) {
        return [&session, page] { session.showPage(QLatin1String(page)); };
    };
    const std::array starts{
        new StartCard("connect", tr("Connect"), tr("SSH, Slurm or Kubernetes"), trigger(commands.connectToNodes)),
        new StartCard("machine", tr("This machine"), tr("Probe this computer"), trigger(commands.probeThisMachine)),
        new StartCard("paste", tr("Paste"), tr("ibstat, show_gids and more"), trigger(commands.paste)),
        new StartCard("open", tr("Open"), tr("A snapshot file"), trigger(commands.open)),
        new StartCard("plan", tr("Plan a job"), tr("Without seeing any node"), turnTo("plan")),
        new StartCard("check", tr("Check a job"), tr("A script or a manifest"), turnTo("check")),
        new StartCard("logs", tr("Read a log"), tr("Why it failed or was slow"), turnTo("logs")),
        new StartCard("learn", tr("Learn"), tr("Labs, drills and lessons"), turnTo("learn"))};
    QGridLayout* cards = cardGrid();
    for (int i = 0; i < std::ssize(starts); ++i)
        cards->addWidget(starts.at(static_cast<std::size_t>(i)), i / cardsAcross, i % cardsAcross);
    m_savedPart = widgetOf(column({heading(tr("Your clusters")), m_grid}));

    m_sources->setSelectionMode(QAbstractItemView::SingleSelection);

    m_sources->viewport()->setCursor(Qt::PointingHandCursor);
    m_sources->setMinimumHeight(9 * em());
    const auto openRow = [this, &commands](const QModelIndex& index) {
        commands.openSource(m_sourceOfRow.at(index.row()));
    };
    connect(m_sources, &TableView::clicked, this, openRow);
    connect(m_sources, &TableView::activated, this, openRow);

    auto* logo = new QLabel;
    logo->setPixmap(icon("weft").pixmap(QSize(3 * em(), 3 * em()), devicePixelRatioF()));
    logo->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    auto* title = column(
        {Stretch{}, heading(tr("Weft"), 1.6),
         new Label(tr("See what NCCL will choose on your nodes, and write a job that runs on RDMA the first time."),
                   Mark::Muted),
         Stretch{}},
        0);
    QWidget* list = framed(m_sources);
    auto* parts =
        column({row({logo, title}, em()), m_savedPart, m_found, column({heading(tr("Begin")), cards}), list}, em());
    parts->setStretchFactor(list, 1);
    QWidget* content = widgetOf(parts);
    content->setMaximumWidth(72 * em());
    auto* centred = row({Stretch{}, content, Stretch{}});
    centred->setStretchFactor(content, 100);
    setLayout(column({scrolling(padded(centred, em(), em()))}));
    setFocusProxy(starts.front());
    m_savedPart->hide();
    connect(&session, &Session::polled, this, [this] {
        if (isVisible())
            listSaved();
    });
}

void HomeView::showEvent(QShowEvent* /*event*/) {
    m_found->lookAgain();
    listSources();
    listSaved();
}

void HomeView::listSaved() {
    const std::vector<SavedCluster> all = SavedCluster::all();
    if (!std::ranges::equal(all, m_cards, {}, {}, &SavedCard::saved)) {
        m_assessor.abandon();
        qDeleteAll(std::exchange(m_cards, {}));
        for (const SavedCluster& saved : all) {
            const auto place = static_cast<int>(m_cards.size());
            m_grid->addWidget(m_cards.emplace_back(new SavedCard(saved)), place / cardsAcross, place % cardsAcross);
            connect(m_cards.back(), &QAbstractButton::clicked, this,
                    [this, source = qs(saved.source())] { m_commands.openSource(source); });
        }
        m_savedPart->setHidden(all.empty());
    }
    assessNext();
}

void HomeView::assessNext() {
    const auto stale =
        std::ranges::find_if(m_cards, [](const SavedCard* card) { return card->stamp != card->saved.stamp(); });
    if (stale == m_cards.end() || m_assessor.isBusy() || !isVisible())
        return;
    m_assessor.run(
        [source = (*stale)->saved.source()]() -> SavedCard::Digest {
            auto opened = openCluster(source);
            if (!opened)
                return {.words = tr("It cannot be read; %1").arg(qs(printable(opened.error().text())))};
            const AssessmentPtr now = assess(std::move(opened->cluster));
            return {countsOf(*now), qs(readinessSummary(*now)), opened->at};
        },
        [this, card = *stale, stamp = (*stale)->saved.stamp()](SavedCard::Digest digest) {
            card->stamp = stamp;
            card->setDigest(std::move(digest));
            assessNext();
        });
}

void HomeView::listSources() {
    constexpr qsizetype mostRecentShown = 3;
    m_sourceOfRow = ClusterCommands::recentFiles().mid(0, mostRecentShown);
    Table table{.columns = {{m_sourceOfRow.isEmpty() ? "Or try a demo" : "Recent files, and demos"},
                            {m_sourceOfRow.isEmpty() ? "Demos are invented: they describe no real machine" : ""}}};
    for (const QString& path : std::as_const(m_sourceOfRow))
        table.rows.push_back(
            {{printable(QFileInfo(path).fileName().toStdString()), printable(QFileInfo(path).path().toStdString())}});
    // One with faults shows the most.
    std::vector<Demo> invented = demos();
    std::ranges::stable_partition(invented, [](const Demo& demo) { return hasText(demo.name, "faults"); });
    for (const Demo& demo : invented) {
        m_sourceOfRow.append(qs(demoPrefix) + qs(demo.name));
        table.rows.push_back({{m_sourceOfRow.back().toStdString(), demo.description}});
    }
    m_sources->setTable(std::move(table));
}

} // namespace weft::ui
