#pragma once

#include "catalog/UcxVariables.h"

#include <QComboBox>
#include <QString>

namespace weft::ui {

// Chooses a series of NCCL or UCX, or leaves the choice to the job.
class VersionBox : public QComboBox {
public:
    struct OfUcx {};

    explicit VersionBox(OfUcx /*library*/) {
        setToolTip(tr("The nodes' own version, if the job runs on the host; or else every release that Weft knows"));
        setMaxVisibleItems(20);
        addItem(tr("Automatic"));
        for (int release = newestKnownUcx().release; release >= knownUcxReleases().front().release; --release)
            addItem(QString::fromStdString(Version{newestKnownUcx().series, release}.text()));
    }

    VersionBox() {
        setAccessibleName(tr("NCCL version"));
        setToolTip(tr("The version that the job names, or else the newest that Weft knows"));
        setMaxVisibleItems(20);
        addItem(tr("Automatic"));
        for (int release = newestKnownNccl.release; release >= oldestKnownNccl.release; --release)
            addItem(QString::fromStdString(Version{newestKnownNccl.series, release}.text()));
    }

    std::optional<Version> version() const { return Version::parse(currentText().toStdString()); }
    void setVersion(const std::optional<Version>& version) {
        const QString text = version ? QString::fromStdString(version->text()) : itemText(0);
        if (findText(text) < 0)
            addItem(text);
        setCurrentText(text);
    }
};

} // namespace weft::ui
