using System;
using System.Collections.Generic;

namespace Orrery
{
    /// <summary>Reads the records of one subscription's binary views, from a snapshot on.</summary>
    internal sealed class ViewReader
    {
        private static readonly string[] Stances = { Stance.Own, Stance.Ally, Stance.Contact, Stance.Hostile, Stance.Charted };
        private static readonly string[] Layers = { Layer.Shield, Layer.Armour, Layer.Hull };
        private static readonly string[] Reasons =
        {
            RemovalReason.Destroyed, RemovalReason.Docked, RemovalReason.Jumped, RemovalReason.Lost,
            RemovalReason.OutOfRange, RemovalReason.Gone, RemovalReason.Replaced,
        };
        private static readonly string[] Effects =
        {
            EffectKind.Shot, EffectKind.Beam, EffectKind.Hit, EffectKind.Death, EffectKind.Ping,
            EffectKind.Dock, EffectKind.Undock, EffectKind.Jump, EffectKind.Arrival,
        };

        private readonly long tickRate;
        private readonly List<Look> looks = new List<Look>();
        /// <summary>The entities, by handle. One that is removed stays until its handle is used again.</summary>
        private readonly List<Baseline> entities = new List<Baseline>();
        private long tick;
        private long clock;
        private string zone = "";
        private long dilation;
        private long applied;
        private long nextHandle;
        private LastEffect last;

        public ViewReader(long tickRate) => this.tickRate = tickRate;

        private enum Tag : long { Move, Change, Effect, Remove, Header, End }

        [Flags]
        private enum Parts { Json = 1, Controls = 2, Vitals = 4, Condition = 8, Motion = 16, Stance = 32, Look = 64, New = 128 }

        public View Read(BitReader bits, long id, bool isSnapshot)
        {
            tick += bits.Signed(0);
            clock += bits.Signed(0);
            nextHandle = 0;
            last = default;
            var view = new View(id, tick, dilation, applied) { Snapshot = isSnapshot, Seconds = (double)clock / tickRate };
            for (var tag = (Tag)bits.Unsigned(0); tag != Tag.End; tag = (Tag)bits.Unsigned(0))
            {
                ReadRecord(bits, tag, view);
            }
            view.Zone = zone;
            view.Dilation = dilation;
            view.Applied = applied;
            return view;
        }

        private void ReadRecord(BitReader bits, Tag tag, View view)
        {
            switch (tag)
            {
                case Tag.Move:
                    view.Changed.Add(ReadChange(bits, ReadHandle(bits), Parts.Motion));
                    break;
                case Tag.Change:
                    view.Changed.Add(ReadChange(bits, ReadHandle(bits), (Parts)bits.Bits(8)));
                    break;
                case Tag.Effect:
                    view.Effects.Add(ReadEffect(bits));
                    break;
                case Tag.Remove:
                    var id = Known(ReadHandle(bits)).Id;
                    view.Removed.Add(id);
                    view.Removals.Add(new Removal(id, Listed(Reasons, bits.Unsigned(0))));
                    break;
                case Tag.Header:
                    var header = Json.Parse(bits.Text());
                    zone = header["zone"].AsString();
                    dilation = header["dilation"].AsLong();
                    applied = header["applied"].AsLong();
                    break;
                default:
                    throw BitReader.OutOfRange();
            }
        }

        private static string Listed(string[] names, long number) => number >= 0 && number < names.Length ? names[number] : "other";

        private long ReadHandle(BitReader bits)
        {
            var handle = nextHandle + bits.Signed(0);
            nextHandle = handle + 1;
            return handle;
        }

        private Baseline Known(long handle) =>
            handle >= 0 && handle < entities.Count ? entities[(int)handle] : throw BitReader.OutOfRange();

        /// <summary>Effects name an entity by one more than its handle, and no entity by 0.</summary>
        private Baseline? Named(long number) => number == 0 ? null : Known(number - 1);

        private Entity ReadChange(BitReader bits, long handle, Parts parts)
        {
            if ((parts & Parts.New) != 0)
            {
                if (handle < 0 || handle > entities.Count) throw BitReader.OutOfRange();
                var fresh = new Baseline(bits.Text());
                if (handle == entities.Count) entities.Add(fresh);
                entities[(int)handle] = fresh;
            }
            var baseline = Known(handle);
            var entity = new Entity(baseline.Id);
            if ((parts & Parts.Look) != 0) entity.Look = ReadLook(bits);
            if ((parts & Parts.Stance) != 0) entity.Stance = Listed(Stances, bits.Unsigned(0));
            if ((parts & Parts.Motion) != 0) entity.Motion = baseline.ReadMotion(bits, clock, tickRate);
            if ((parts & Parts.Condition) != 0)
            {
                entity.Firing = bits.Bits(1) == 1;
                entity.Health = baseline.ReadHealth(bits);
            }
            if ((parts & Parts.Vitals) != 0) baseline.ReadVitals(bits);
            if ((parts & Parts.Controls) != 0) entity.Controls = baseline.ReadControls(bits);
            if ((parts & Parts.Json) != 0)
            {
                var components = Json.Parse(bits.Text());
                components["id"] = baseline.Id;
                entity.Update(Entity.FromJson(components));
                baseline.Status = entity.Status ?? baseline.Status;
            }
            if ((parts & Parts.Vitals) != 0) entity.Status = baseline.StatusWithVitals();
            return entity;
        }

        private Look ReadLook(BitReader bits)
        {
            var number = bits.Unsigned(0);
            if (number > looks.Count) throw BitReader.OutOfRange();
            if (number > 0) return looks[(int)number - 1];
            var look = Look.FromJson(Json.Parse(bits.Text()));
            looks.Add(look);
            return look;
        }

        private Effect ReadEffect(BitReader bits)
        {
            var kind = Listed(Effects, last.Kind += bits.Signed(0));
            last.Age += bits.Signed(0);
            var ship = Named(last.Ship += bits.Signed(3));
            var x = (ship?.X ?? 0) / 10 + bits.Signed(5);
            var y = (ship?.Y ?? 0) / 10 + bits.Signed(5);
            var effect = new Effect(kind, tick - last.Age, new[] { x / 10.0, y / 10.0 }) { Ship = ship?.Id };
            if (kind is EffectKind.Hit or EffectKind.Death) effect.By = Named(bits.Unsigned(3))?.Id;
            if (kind is EffectKind.Shot or EffectKind.Beam)
            {
                effect.Direction = Baseline.Radians(Baseline.Wrap((ship?.Heading ?? 0) + bits.Signed(4)));
            }
            if (kind is EffectKind.Shot) effect.Speed = last.Speed += bits.Signed(0);
            if (kind is EffectKind.Shot or EffectKind.Beam or EffectKind.Ping) effect.Range = last.Range += bits.Signed(0);
            if (kind is EffectKind.Hit)
            {
                effect.On = Listed(Layers, bits.Unsigned(0));
                effect.Damage = (last.Damage += bits.Signed(0)) / 10.0;
            }
            return effect;
        }

        /// <summary>These figures carry over from one effect of a view to the next.</summary>
        private struct LastEffect
        {
            public long Kind;
            public long Age;
            public long Ship;
            public long Speed;
            public long Range;
            public long Damage;
        }
    }
}
