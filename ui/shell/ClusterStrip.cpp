#include "ui/shell/ClusterStrip.h"

#include "report/StatusText.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Readiness.h"
#include "ui/widgets/Words.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QPainter>
#include <QPointer>
#include <QScrollArea>

namespace weft::ui {

class ClusterStrip::Button final : public QAbstractButton {
public:
    struct Face {
        QString title; // empty for Home
        QPointer<Workspace> workspace;
        bool isInFront = false;
    };

    Button() {
        setFixedSize(em() * 11 / 2, em() * 5 / 2);
        setAttribute(Qt::WA_Hover);
    }

    const Face& face() const { return m_face; }

    void setFace(Face face) {
        m_face = std::move(face);
        const AssessmentPtr now = assessment();
        setText(m_face.title.isEmpty() ? tr("Home") : QString(m_face.title).replace(u'&', QStringLiteral("&&")));
        setObjectName(QStringLiteral("strip:") + m_face.title);
        setToolTip(toolTipFor(m_face.title.isEmpty()
                                  ? tr("Home: all clusters, and a new one")
                                  : m_face.title + (now ? u'\n' + qs(readinessSummary(*now)) : QString())));
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const bool isLab = m_face.workspace && m_face.workspace->lab();
        const QColor accent = isLab ? labColour(palette()) : palette().color(QPalette::Link);
        painter.setPen(m_face.isInFront || hasFocus() ? QPen(accent, hasFocus() ? 2 : 1) : QPen(ruleColour(palette())));
        painter.setBrush(isLab || m_face.isInFront || underMouse() ? tint(accent, palette())
                                                                   : palette().color(QPalette::Base));
        painter.drawRoundedRect(QRectF(rect()).adjusted(1.5, 1.5, -1.5, -1.5), 6, 6);
        const QColor ink = isLab ? accent : colourOf(m_face.workspace ? Mark::None : Mark::Muted, palette());
        if (m_face.title.isEmpty())
            return paintIcon(painter, "home", rect().adjusted(0, em() / 2, 0, -em() / 2), ink);
        const AssessmentPtr now = assessment();
        QRect inner = rect().adjusted(em() / 3, em() / 4, -em() / 3, -em() / 4);
        if (now && now->verdict) {
            paintReadiness(painter, {inner.x() + 2, inner.bottom() - em() / 2, inner.width() - 4, em() / 4},
                           countsOf(*now), palette());
            inner.setBottom(inner.bottom() - em() / 2);
        }
        QFont small = font();
        small.setPointSizeF(small.pointSizeF() * 0.9);
        painter.setFont(small);
        painter.setPen(ink);
        painter.drawText(
            inner, Qt::AlignCenter,
            QFontMetrics(small).elidedText(m_face.title.section(u':', -1).trimmed(), Qt::ElideMiddle, inner.width()));
    }

private:
    AssessmentPtr assessment() const { return m_face.workspace ? m_face.workspace->session().assessment() : nullptr; }

    Face m_face;
};

ClusterStrip::ClusterStrip() : m_column(column({}, em() / 4)) {
    setObjectName("clusterStrip");
    QScrollArea* scroll = scrolling(padded(column({m_column, Stretch{}}), em() / 4, em() / 2));
    scroll->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->setFixedWidth(em() * 11 / 2 + em() / 4 * 2);
    setLayout(row({scroll, rule(Qt::Vertical)}, 0));
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
}

void ClusterStrip::present(const QList<Workspace*>& open, Workspace& front) {
    QList<Button::Face> faces{{.isInFront = front.isBlank()}};
    for (const SavedCluster& saved : SavedCluster::all())
        faces.append({qs(saved.source())});
    for (Workspace* each : open) {
        const Session& session = each->session();
        if (!session.assessment() && session.activities().empty())
            continue;
        const Button::Face face{session.assessment() ? session.title() : tr("New"), each, each == &front};
        const auto listed = std::ranges::find(faces, face.title, &Button::Face::title);
        if (session.saved() && listed != faces.end() && !listed->workspace)
            *listed = face;
        else
            faces.append(face);
    }
    while (m_buttons.size() < faces.size()) {
        auto* added = m_buttons.emplace_back(new Button);
        m_column->addWidget(added);
        connect(added, &QAbstractButton::clicked, this, [this, added] {
            if (added->face().workspace)
                Q_EMIT workspaceChosen(added->face().workspace);
            else if (added->face().title.isEmpty())
                Q_EMIT homeChosen();
            else
                Q_EMIT sourceChosen(QString(added->face().title));
        });
    }
    for (qsizetype i = 0; i < m_buttons.size(); ++i) {
        m_buttons[i]->setFace(i < faces.size() ? faces[i] : Button::Face());
        m_buttons[i]->setVisible(i < faces.size());
    }
    // With nothing to switch to, it would only take room.
    setVisible(faces.size() > 1);
}

} // namespace weft::ui
