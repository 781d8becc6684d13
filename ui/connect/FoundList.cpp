#include "ui/connect/FoundList.h"

#include "base/HostRange.h"
#include "ui/connect/ConnectForm.h"
#include "ui/connect/LoginQuestions.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QListWidget>
#include <QPainter>
#include <QPushButton>
#include <QStyledItemDelegate>

namespace weft::ui {
namespace {

class OfferDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {em(), em() * 11 / 4};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QColor accent = option.palette.color(QPalette::Link);
        painter->save();
        if (option.state & QStyle::State_Selected)
            painter->fillRect(option.rect, tint(accent, option.palette));
        painter->setPen(accent);
        if (option.state & QStyle::State_HasFocus)
            painter->drawRect(option.rect.adjusted(0, 0, -1, -1));
        paintIcon(*painter, index.data(Qt::UserRole).toString().toStdString(),
                  {option.rect.x() + em() / 2, option.rect.y(), em() * 5 / 4, option.rect.height()}, accent);
        const QRect upper = option.rect.adjusted(em() * 9 / 4, 0, -em() / 2, -option.rect.height() / 2);
        const auto write = [&](int role, Mark tone, const QRect& place, Qt::Alignment side) {
            painter->setPen(colourOf(tone, option.palette));
            painter->drawText(
                place, static_cast<int>(side),
                painter->fontMetrics().elidedText(index.data(role).toString(), Qt::ElideMiddle, place.width()));
        };
        write(Qt::AccessibleDescriptionRole, Mark::Muted, upper.translated(0, upper.height()), Qt::AlignTop);
        painter->setFont(headingFont(option.font));
        write(Qt::DisplayRole, Mark::None, upper, Qt::AlignBottom);
        painter->restore();
    }
};

std::optional<Offer> offerOfPreferences() {
    const auto access = ConnectForm::fromPreferences();
    if (!access)
        return std::nullopt;
    const std::string title = foldHosts(access->hosts) + access->slurm.partition + access->kube.selector;
    return Offer{.title = printable(title.empty() ? nameOf(access->via) : title),
                 .detail = "as typed in an earlier version",
                 .access = *access};
}

} // namespace

const char* iconOfOffer(const Offer& offer) {
    return offer.access.via == Via::Slurm ? "plan" : offer.access.via == Via::Kubectl ? "cluster" : "connect";
}

FoundList::FoundList(std::function<NodeAccess()> typed)
    : m_typed(std::move(typed)), m_list(named(new QListWidget, "found", tr("Found"))), m_ask(button({}, "askToList")),
      m_note(named(new Label({}, Mark::Muted), "foundNote")) {
    m_list->setItemDelegate(new OfferDelegate(m_list));
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setUniformItemSizes(true);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_note->breakLongWords();
    QWidget* frame = framed(m_list);
    auto* parts = column({heading(tr("Found")), frame, m_note, m_ask});
    parts->setStretchFactor(frame, 1);
    setLayout(parts);
    setFixedWidth(18 * em());
    // Not the current row, which the list sets by itself when Tab reaches it.
    connect(m_list, &QListWidget::itemSelectionChanged, this, [this] {
        if (const auto items = m_list->selectedItems(); !items.isEmpty())
            Q_EMIT chosen(Offer(m_shown.at(static_cast<std::size_t>(m_list->row(items.front())))));
    });
    connect(m_ask, &QPushButton::clicked, this, &FoundList::ask);
}

void FoundList::follow() {
    const NodeAccess typed = m_typed();
    const QString what = typed.via == Via::Kubectl ? tr("Ask for the namespaces") : tr("Ask Slurm");
    const QString words = typed.login.empty() ? what : tr("%1 on %2").arg(what, qs(printable(typed.login)));
    m_ask->setText(m_asker.isBusy() ? tr("Stop asking")
                                    : fontMetrics().elidedText(words, Qt::ElideRight, width() - em()));
    m_ask->setToolTip(toolTipFor(tr("Runs `%1` here, or on the login node if you name one.")
                                     .arg(qs(typed.via == Via::Kubectl ? "kubectl" : "sinfo"))));
    const auto before = std::exchange(m_configFile, typed.ssh.configFile);
    if (before == m_configFile)
        return;
    m_reader.run([file = typed.ssh.configFile] { return discoverLocally({.configFile = file}); },
                 [this](Discovered found) {
                     if (auto earlier = offerOfPreferences())
                         found.offers.push_back(std::move(*earlier));
                     if (!std::ranges::equal(found.offers, m_local, {}, &Offer::access, &Offer::access)) {
                         m_local = std::move(found.offers);
                         list();
                     }
                     say(!found.troubles.empty() ? qs(found.troubles.front())
                         : m_shown.empty()       ? tr("Your SSH config and kubeconfig name nothing.")
                                                 : QString(),
                         !found.troubles.empty());
                 },
                 std::chrono::milliseconds(before ? 300 : 0));
}

void FoundList::ask() {
    if (m_asker.isBusy()) {
        m_asker.abandon();
        say({}, false);
        return follow();
    }
    m_asker.run(
        [from = m_typed(), owner = window()](const std::stop_token& stop) {
            return (from.via == Via::Kubectl ? askKubernetes : askSlurm)(from, stop, dialogPrompts(owner, stop));
        },
        [this](Result<std::vector<Offer>> offers) {
            say(offers ? QString() : sentence(offers.error().text()), true);
            m_asked = std::move(offers).value_or(std::vector<Offer>());
            list();
            follow();
        });
    say(tr("Asking…"), false);
    follow();
}

void FoundList::list() {
    m_list->selectionModel()->clear();
    m_list->clear();
    m_shown = m_asked;
    m_shown.insert(m_shown.end(), m_local.begin(), m_local.end());
    std::erase_if(m_shown, [this](const Offer& offer) { return m_onlyJobs && offer.access.via == Via::Ssh; });
    for (const Offer& offer : m_shown) {
        auto* item = new QListWidgetItem(qs(offer.title), m_list);
        item->setData(Qt::AccessibleDescriptionRole, qs(offer.detail));
        item->setData(Qt::UserRole, qs(iconOfOffer(offer)));
        item->setToolTip(toolTipFor(qs(offer.title + ": " + offer.detail).left(300)));
    }
}

void FoundList::say(const QString& words, bool isFault) {
    m_note->setTone(isFault ? Mark::Error : Mark::Muted);
    m_note->setWords(words);
    m_note->setHidden(words.isEmpty());
}

} // namespace weft::ui
