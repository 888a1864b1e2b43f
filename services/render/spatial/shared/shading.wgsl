// All the light that leaves a surface.

// The share of the sun or the moon that nothing hides.
fn key_share(position: vec3f, normal: vec3f) -> f32 {
    let far = land_shadow(position) * cloud_shadow(position);
    if far <= 0.0 {
        return 0.0;
    }
    return far * sun_shadow(position, normal) * canopy_shadow(position, key_direction());
}

fn light_of_key(coating: Coating, position: vec3f) -> vec3f {
    let light = key_light() * coating_response(coating, key_direction());
    if all(light <= vec3f(0.0)) {
        return vec3f(0.0);
    }
    return light * key_share(position, coating.normal);
}

fn light_of_sky(coating: Coating, open: f32) -> vec3f {
    let alpha = coating.roughness * coating.roughness;
    // A rough lobe leans from the mirror's direction toward the normal.
    let mirror = reflect(-coating.to_eye, coating.normal);
    let lobe = normalize(mix(mirror, coating.normal, alpha * 0.9));
    var ambient = ambient_light(coating.normal);
    if coating.translucency > 0.0 {
        ambient = mix(ambient, ambient_light(-coating.normal), 0.4 * coating.translucency);
    }
    // What hides the sky is likely of the same colour, and passes some light back.
    let bounced = open / (1.0 - 0.6 * saturate(coating.matte) * (1.0 - open));
    let mirrored = sky_reflection(lobe, coating.roughness) * open * mix(open, 1.0, coating.facing);
    return coating.once * mirrored + (coating.again + coating.matte) * ambient * bounced;
}

fn light_of_lamps(coating: Coating, position: vec3f) -> vec3f {
    let cluster = lamp_cluster(position);
    var sum = vec3f(0.0);
    for (var word = 0u; word < lamp_counts.words; word++) {
        for (var bits = lamps_in(cluster, word); bits != 0u; bits &= bits - 1u) {
            let lamp = lamp_list[32u * word + firstTrailingBit(bits)];
            let offset = lamp.position - position;
            let square = dot(offset, offset) + 1e-8;
            let strength = lamp_fade(lamp, square) / (square + LAMP_RADIUS * LAMP_RADIUS);
            if strength > 0.0 {
                let to_lamp = offset * inverseSqrt(square);
                sum += lamp.color * strength * coating_response(coating, to_lamp);
            }
        }
    }
    return sum;
}

// With shadows and lamps, and before `fogged`.
fn shaded(surface: Surface, position: vec3f) -> vec3f {
    let coating = coating_of(surface, normalize(view.eye - position));
    let open = ground_openness(position.xz) * canopy_openness(position);
    let sky = light_of_sky(coating, surface.occlusion * open);
    let direct = light_of_key(coating, position) + light_of_lamps(coating, position);
    return min(sky + direct + surface.emission, vec3f(6e4));
}
