//! One `[[imprints]]` table.

use glam::{DAffine3, DVec3, Vec3Swizzles};

use super::{check_imprints, extent, texture_names};
use crate::import::fault::{Fault, Parsed};
use crate::import::scene_file::Reading;
use crate::import::scene_file::description::Names;
use crate::import::scene_file::group::Group;
use crate::import::scene_file::placement::{Subject, transform};
use crate::import::scene_file::value::{Value, number};
use crate::{DecalMode, Imprint, ImprintShape, LayerBlend};

const KEYS: [&str; 15] = [
    "model",
    "size",
    "position",
    "on",
    "rotation",
    "scale",
    "turn",
    "material",
    "into",
    "order",
    "mode",
    "opacity",
    "blend",
    "blend_width",
    "mask_value",
];

/// Its indices are those of the description.
pub(super) struct ImprintPlan {
    /// For a model, the shape has the transform alone.
    pub imprint: Imprint<usize, usize>,
    pub model: Option<usize>,
    /// The landscape that its y counts from.
    on: Option<usize>,
    /// Where it is written, in bytes.
    pub offset: usize,
}

impl ImprintPlan {
    pub fn read(value: Value, names: &Names) -> Parsed<Self> {
        let table = value.table(&KEYS)?;
        let shape = table.either("model", "size")?;
        let shape = shape.ok_or_else(|| value.fault("'imprints' needs the key 'model', or 'size'"))?;
        let model = table.read("model", |entry| names.models.choose("model", entry))?;
        let shape = if model.is_some() {
            table.forbid(&["turn"], "is for a decal; a model has a 'rotation'")?;
            ImprintShape::Mesh(0usize, transform(&table)?)
        } else {
            table.forbid(&["rotation", "scale"], "is for a model; a decal has a 'size' and a 'turn'")?;
            let position = table.read("position", Value::point)?.unwrap_or_default();
            ImprintShape::Decal {
                position,
                size: extent(shape)?.as_vec2(),
                turn: table.read("turn", number)?.unwrap_or(0.0),
            }
        };
        let mut imprint = Imprint::new(shape, names.material(table.require("material")?)?);
        imprint.check().map_err(|error| value.fault(error.to_string()))?;
        table.apply(&mut imprint, Imprint::check, |imprint, entry| {
            match entry.key {
                "into" => imprint.into = texture_names(entry)?,
                "order" => imprint.order = entry.number_if("a whole number", |it| f64::from(it as i32) == it)? as i32,
                "mode" => imprint.mode = entry.named("mode of decal", DecalMode::ALL, DecalMode::name)?,
                "opacity" => imprint.opacity = number(entry)?,
                "blend" => imprint.blend = entry.named("blend", LayerBlend::ALL, LayerBlend::name)?,
                "blend_width" => imprint.blend_width = number(entry)?,
                "mask_value" => imprint.mask_value = number(entry)?,
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self { imprint, model, on: table.read("on", |entry| names.landscape(entry))?, offset: value.offset })
    }

    /// Adds its decal, or an imprint for each instance of its model, in the indices of the whole model.
    pub fn add(&self, imprints: &mut Vec<Imprint<usize, usize>>, reading: &Reading, groups: &[Group]) -> Parsed<()> {
        let lift = |point: DVec3| {
            DVec3::Y * self.on.map_or(0.0, |index| reading.landscapes[index].landscape.height_at(point.xz()))
        };
        let made = self.model.map(|model| reading.made(Subject::Model(model)));
        let count = made.as_ref().map_or(1, |(group, _)| groups[*group].count);
        check_imprints((imprints.len() + count) as u128, self.offset)?;
        for index in 0..count {
            let shape = match self.imprint.shape {
                ImprintShape::Decal { position, size, turn } => {
                    ImprintShape::Decal { position: position + lift(position), size, turn }
                }
                ImprintShape::Mesh(_, own) => {
                    let (group, upright) = made.as_ref().expect("a mesh comes from a model");
                    let part = groups[*group].instance(index, groups);
                    let lifted = DAffine3::from_translation(lift(own.translation)) * own;
                    ImprintShape::Mesh(part.mesh, lifted * upright.upright_from_file() * part.transform)
                }
            };
            let imprint = self.imprint.with_parts(shape, reading.first_material + self.imprint.material);
            imprint.check().map_err(|error| Fault::on_line(self.offset, error.to_string()))?;
            imprints.push(imprint);
        }
        Ok(())
    }
}
